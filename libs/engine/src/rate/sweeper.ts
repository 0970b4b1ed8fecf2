import type { Clock, Timer } from '../clock';
import type { KeyBudget } from './key-budget';

const BETWEEN_SWEEPS_MS = 5_000;
const BETWEEN_SLICES_MS = 20;

/** Forgets recovered keys from time to time. It keeps neither the process nor the keys alive. */
export function keepSwept(budget: KeyBudget, clock: Clock): Timer {
  const weak = new WeakRef(budget);
  const sweep = (): void => {
    const counters = weak.deref()?.counters;
    if (!counters) return;
    const unfinished = [...counters].filter((counter) => !counter.sweep(clock.now()));
    timer = clock.after(unfinished.length > 0 ? BETWEEN_SLICES_MS : BETWEEN_SWEEPS_MS, sweep);
  };
  let timer = clock.after(BETWEEN_SWEEPS_MS, sweep);
  return { cancel: () => timer.cancel() };
}
