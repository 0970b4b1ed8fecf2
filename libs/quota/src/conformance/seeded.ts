const MODULUS = 2_147_483_647;

/** A seeded source of numbers from 0 up to 1 (Park and Miller's minimal standard). */
export function seeded(seed: number): () => number {
  const state = Float64Array.of((seed * 7_919) % MODULUS || 1);
  // `%` is slow on numbers past 32 bits, and a captured number is boxed each time that it changes.
  return () => {
    const product = state[0]! * 48_271;
    return (state[0] = product - Math.floor(product / MODULUS) * MODULUS) / MODULUS;
  };
}
