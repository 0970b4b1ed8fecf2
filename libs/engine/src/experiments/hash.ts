/**
 * 32 well-mixed bits, two characters a step. Every instance must assign alike, across releases too,
 * so this never changes. It is no defence against a caller who picks a name for its group.
 */
export function hashText(text: string, seed: number): number {
  const { length } = text;
  let hash = seed ^ length;
  let index = 1;
  for (; index < length; index += 2) {
    const pair = text.charCodeAt(index - 1) | (text.charCodeAt(index) << 16);
    hash = Math.imul(hash ^ pair, 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  if (index === length) hash ^= text.charCodeAt(index - 1);
  hash = Math.imul(hash, 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
