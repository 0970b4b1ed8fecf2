import type { Descriptor } from './config';

/** One descriptor on the way down from the top of a configuration. */
export interface Step {
  readonly descriptor: Descriptor;
  /** The values and patterns of its key that win over it. */
  outrankedBy(): string[];
}

/** The way to one descriptor, and where that one is written. */
export interface Path {
  readonly steps: readonly Step[];
  readonly at: readonly (string | number)[];
  readonly descriptor: Descriptor;
}

export const isPattern = (value: string): boolean => value.includes('*');

/** An exact value wins, then the first pattern in the file, then the bare key. */
function outranking({ key, value }: Descriptor, siblings: readonly Descriptor[]): string[] {
  if (value && !isPattern(value)) return [];
  const values = siblings.flatMap((other) => (other.key === key && other.value) || []);
  if (!value) return values;
  const place = values.indexOf(value);
  const prefix = value.slice(0, value.indexOf('*'));
  // A value that begins otherwise is none of this pattern's business.
  return values.filter((other, index) =>
    isPattern(other) ? index < place : other.startsWith(prefix),
  );
}

/** Every descriptor, in the order of the file. */
export function* pathsOf(
  level: readonly Descriptor[] | null | undefined,
  parent?: Path,
): Generator<Path> {
  for (const [index, descriptor] of (level ?? []).entries()) {
    let outrankedBy: string[] | undefined;
    const step = {
      descriptor,
      outrankedBy: () => (outrankedBy ??= outranking(descriptor, level!)),
    };
    const path = {
      steps: [...(parent?.steps ?? []), step],
      at: [...(parent?.at ?? []), 'descriptors', index],
      descriptor,
    };
    yield path;
    yield* pathsOf(descriptor.descriptors, path);
  }
}
