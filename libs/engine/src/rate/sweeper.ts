import type { Clock, Timer } from '../clock';
import type { KeyBudget } from './key-budget';
import type { RateCounter } from './rate-counter';

const BETWEEN_SWEEPS_MS = 5_000;
const BETWEEN_SLICES_MS = 20;

/** Forgets recovered keys from time to time. It keeps neither the process nor the keys alive. */
export function keepSwept(budget: KeyBudget, clock: Clock): Timer {
  const weak = new WeakRef(budget);
  const finished = new WeakSet<RateCounter>();
  const sweep = (): void => {
    const counters = weak.deref()?.counters;
    if (!counters) return;
    let more = false;
    for (const counter of counters) {
      if (finished.has(counter) || counter.sweep(clock.now())) finished.add(counter);
      else more = true;
    }
    if (!more) for (const counter of counters) finished.delete(counter);
    timer = clock.after(more ? BETWEEN_SLICES_MS : BETWEEN_SWEEPS_MS, sweep);
  };
  let timer = clock.after(BETWEEN_SWEEPS_MS, sweep);
  return { cancel: () => timer.cancel() };
}
