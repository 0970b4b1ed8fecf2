import {
  LIMITS,
  type Algorithm,
  type CounterReply,
  type CounterRequest,
} from '@spillway/contracts';
import { KeyBudget, systemClock, type Clock, type SavedKey } from '@spillway/engine';
import { counterName, type CounterStore } from '../store';
import { Sweeper } from '../sweeper';
import { StoredRate } from './stored-rate';
import { StoredSlots } from './stored-slots';

const SWEEP_INTERVAL_MS = 1_000;
/** Room for several generations of a full policy. Past it, a new counter gets no answer. */
const MAX_COUNTERS = 10 * LIMITS.rules;
const KEYS_A_PART = 5_000;

/** Some keys of one rate counter, as plain data. */
export interface Spending {
  name: string;
  algorithm: Algorithm;
  perMs: number;
  /** Since the epoch. */
  savedAtMs: number;
  keys: SavedKey[];
}

/** One service's shared counters, in this process. Stores that share a `budget` share its cap. */
export class MemoryStore implements CounterStore {
  private readonly counters = new Map<string, StoredRate | StoredSlots>();
  /** Counters used since the last sweep. One without keys may still count keys that had no room. */
  private readonly used = new Set<StoredRate | StoredSlots>();
  private readonly clock: Clock;
  private readonly budget: KeyBudget;
  private readonly sweeper: Sweeper;

  constructor(options: { clock?: Clock; budget?: KeyBudget } = {}) {
    this.clock = options.clock ?? systemClock;
    this.budget = options.budget ?? new KeyBudget(LIMITS.keys);
    this.sweeper = new Sweeper(this.clock, SWEEP_INTERVAL_MS, (nowMs) => this.sweep(nowMs));
  }

  /** Counters that hold something, or did a moment ago. */
  get size(): number {
    return this.counters.size;
  }

  async exchange(requests: readonly CounterRequest[]): Promise<CounterReply[]> {
    const nowMs = this.clock.now();
    this.sweeper.start();
    return requests.map((request) => this.counterFor(request)?.run(request, nowMs) ?? null);
  }

  /** What is spent of every rate limit, in parts. Slots are left out: their holders renew them. */
  *save(): Generator<Spending> {
    for (const [name, stored] of this.counters) {
      if (!(stored instanceof StoredRate)) continue;
      const { algorithm, perMs, counter } = stored;
      const head = { name, algorithm, perMs, savedAtMs: this.clock.wall() };
      const keys: SavedKey[] = [];
      for (const key of counter.save(this.clock.now())) {
        if (keys.push(key) === KEYS_A_PART) yield { ...head, keys: keys.splice(0) };
      }
      if (keys.length > 0) yield { ...head, keys };
    }
  }

  /** Takes a part that another store saved, less what has recovered since. Call before `exchange`. */
  load({ name, algorithm, perMs, savedAtMs, keys }: Spending): void {
    const known = this.counters.get(name);
    const stored =
      known instanceof StoredRate
        ? known
        : new StoredRate(algorithm, perMs, this.clock, this.budget);
    this.counters.set(name, stored);
    const ageMs = Math.max(0, this.clock.wall() - savedAtMs);
    const nowMs = this.clock.now();
    for (const key of keys) stored.counter.load(key, ageMs, nowMs);
    this.sweeper.start();
  }

  close(): void {
    this.sweeper.stop();
    this.counters.forEach((counter) => counter.close());
    this.counters.clear();
    this.used.clear();
  }

  private counterFor(request: CounterRequest): StoredRate | StoredSlots | undefined {
    const name = counterName(request);
    let counter = this.counters.get(name);
    if (!counter) {
      if (this.counters.size >= MAX_COUNTERS) return undefined;
      counter =
        request.algorithm === 'concurrency'
          ? new StoredSlots()
          : new StoredRate(request.algorithm, request.perMs, this.clock, this.budget);
      this.counters.set(name, counter);
    }
    this.used.add(counter);
    return counter;
  }

  private sweep(nowMs: number): boolean {
    this.counters.forEach((counter, name) => {
      if (counter.sweep(nowMs) > 0 || this.used.has(counter)) return;
      counter.close();
      this.counters.delete(name);
    });
    this.used.clear();
    return this.counters.size > 0;
  }
}
