import type { Call } from './state';

/** Past these, a drawing of everything is a tangle. */
const MAX_PLACES = 24;
const MAX_CALLS = 40;
/** Callers of the focus, and again what it calls. */
export const MAX_NEIGHBOURS = 12;

export function fitsWhole(calls: readonly Call[]): boolean {
  const places = new Set(calls.flatMap(({ from, to }) => [from, to]));
  return calls.length <= MAX_CALLS && places.size <= MAX_PLACES;
}

export function touching(calls: readonly Call[], focus: string): Call[] {
  return calls.filter(({ from, to }) => from === focus || to === focus);
}

/**
 * The calls to draw around `focus`, of `calls` that are worst first. Those in `drawn` keep their
 * place, however their state changes.
 */
export function neighbourhood(
  calls: readonly Call[],
  focus: string,
  drawn: ReadonlySet<string>,
): Call[] {
  return (['to', 'from'] as const).flatMap((end) =>
    calls
      .filter((call) => call[end] === focus)
      .sort((a, b) => Number(drawn.has(b.key)) - Number(drawn.has(a.key)))
      .slice(0, MAX_NEIGHBOURS),
  );
}
