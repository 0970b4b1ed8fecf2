/** A seeded source of numbers from 0 up to 1 (Park and Miller's minimal standard). */
export function seeded(seed: number): () => number {
  let state = (seed * 7_919) % 2_147_483_647 || 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
