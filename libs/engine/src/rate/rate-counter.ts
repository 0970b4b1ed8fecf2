import type { Algorithm } from '@spillway/contracts';
import type { Clock } from '../clock';
import type { Counter, Quota, Reading } from '../counter';
import { detach } from '../match/detach';
import { LeakyBucket, TokenBucket } from './bucket';
import { FixedWindow } from './fixed-window';
import type { KeyBudget } from './key-budget';
import { EPSILON, type Meter } from './meter';
import { SlidingWindow } from './sliding-window';

const METERS: Record<Algorithm, (perMs: number, clock: Clock) => Meter> = {
  'token-bucket': () => new TokenBucket(),
  'leaky-bucket': () => new LeakyBucket(),
  'fixed-window': (perMs, clock) => new FixedWindow(perMs, () => clock.wall()),
  'sliding-window': (perMs) => new SlidingWindow(perMs),
};

/** The slot of every new key for which there is no room. */
const SHARED_SLOT = 0;
const FIRST_CAPACITY = 4;
/** The keys that one `sweep` looks at, so that it never holds up the event loop. */
const SWEEP_KEYS = 50_000;

/** A key's spending, as plain data. The key is null for those that found no room. */
export type SavedKey = [key: string | null, refusing: number, state: number[]];

/** One rate rule's keys, in this process. A key is a `Map` entry and a few numbers; no timer. */
export class RateCounter implements Counter {
  /** Keys dropped before they had recovered. */
  evicted = 0;
  /** For each slot, a byte that `note` has left there, or 0. It goes with the key, or sooner. */
  notes: Uint8Array | undefined = undefined;
  private notesSubject: object | undefined = undefined;
  private readonly meter: Meter;
  private readonly slots = new Map<string, number>();
  /** For each slot, 1 while its latest request was refused. */
  private refusing = new Uint8Array(0);
  private free: number[] = [];
  private nextSlot = 1;
  private cursor: MapIterator<[string, number]> | undefined = undefined;

  constructor(
    algorithm: Algorithm,
    perMs: number,
    clock: Clock,
    private readonly budget: KeyBudget,
  ) {
    this.meter = METERS[algorithm](perMs, clock);
    this.resize(FIRST_CAPACITY);
    budget.counters.add(this);
  }

  get size(): number {
    return this.slots.size;
  }

  /** The receipt is not written: pass `give` the `nowMs` of this call. */
  take(key: string, quota: Quota, cost: number, nowMs: number, out: Reading): boolean {
    // `slotOf` and `takeAt` written out: as calls, they push this past what V8 inlines into `check`.
    const slot = this.slots.get(key) ?? this.add(key, nowMs);
    const admitted = this.meter.take(slot, quota, cost, nowMs, out);
    this.refusing[slot] = admitted ? 0 : 1;
    return admitted;
  }

  slotOf(key: string, nowMs: number): number {
    return this.slots.get(key) ?? this.add(key, nowMs);
  }

  takeAt(slot: number, quota: Quota, cost: number, nowMs: number, out: Reading): boolean {
    const admitted = this.meter.take(slot, quota, cost, nowMs, out);
    this.refusing[slot] = admitted ? 0 : 1;
    return admitted;
  }

  /** Starts keeping notes, and forgets any on another subject. */
  keepNotesOn(subject: object): void {
    if (subject !== this.notesSubject) this.notes = new Uint8Array(this.refusing.length);
    this.notesSubject = subject;
  }

  note(slot: number, value: number): number {
    if (slot !== SHARED_SLOT) this.notes![slot] = value;
    return value;
  }

  give(key: string, _quota: Quota, cost: number, nowMs: number, takenAtMs: unknown): void {
    this.meter.give(this.slots.get(key) ?? SHARED_SLOT, cost, nowMs, takenAtMs as number);
  }

  /** The units that count against `key` now. */
  spent(key: string, nowMs: number): number {
    const slot = this.slots.get(key);
    return slot === undefined ? 0 : this.meter.spent(slot, nowMs);
  }

  /** Each key that has not recovered by `nowMs`. */
  *save(nowMs: number): Generator<SavedKey> {
    for (const slots of [[[null, SHARED_SLOT] as const], this.slots]) {
      for (const [key, slot] of slots) {
        if (this.meter.spent(slot, nowMs) <= EPSILON) continue;
        yield [key, this.refusing[slot]!, this.meter.save(slot, nowMs)];
      }
    }
  }

  /** Puts back a key that was saved `ageMs` ago, perhaps by another process. */
  load([key, refusing, state]: SavedKey, ageMs: number, nowMs: number): void {
    const slot = key === null ? SHARED_SLOT : (this.slots.get(key) ?? this.add(key, nowMs));
    this.meter.load(slot, state, nowMs - ageMs);
    this.refusing[slot] = refusing;
  }

  takeEvicted(): number {
    const { evicted } = this;
    this.evicted = 0;
    return evicted;
  }

  reset(key: string): void {
    const slot = this.slots.get(key);
    if (slot !== undefined) this.remove(key, slot);
  }

  /** Forgets keys that have recovered, carrying on from the last sweep. True at the end. */
  sweep(nowMs: number): boolean {
    this.cursor ??= this.slots.entries();
    for (let seen = 0; seen < SWEEP_KEYS; seen++) {
      const { value } = this.cursor.next();
      if (!value) {
        this.cursor = undefined;
        this.compact();
        return true;
      }
      if (this.meter.spent(value[1], nowMs) <= EPSILON) this.remove(value[0], value[1]);
    }
    return false;
  }

  /** Drops up to `wanted` keys, those that have spent least, but none that is being refused. */
  evict(wanted: number, nowMs: number): number {
    const before = this.size;
    const spending = new Float64Array(before);
    let candidates = 0;
    this.slots.forEach((slot, key) => {
      const spent = this.meter.spent(slot, nowMs);
      if (spent <= EPSILON) this.remove(key, slot);
      else if (this.refusing[slot] === 0) spending[candidates++] = spent;
    });
    const short = Math.min(wanted - (before - this.size), candidates);
    if (short > 0) {
      const sorted = spending.subarray(0, candidates).sort();
      const most = sorted[short - 1]!;
      let ties = short - sorted.indexOf(most);
      this.slots.forEach((slot, key) => {
        const spent = this.meter.spent(slot, nowMs);
        if (this.refusing[slot] === 1 || spent > most || (spent === most && ties-- <= 0)) return;
        this.remove(key, slot);
        this.evicted++;
      });
    }
    return before - this.size;
  }

  close(): void {
    this.budget.release(this.size);
    this.budget.counters.delete(this);
    this.slots.clear();
  }

  private add(key: string, nowMs: number): number {
    if (!this.budget.claim(nowMs)) return SHARED_SLOT;
    const slot = this.free.pop() ?? this.nextSlot++;
    if (slot >= this.refusing.length) this.resize(Math.ceil(slot * 1.25) + FIRST_CAPACITY);
    this.slots.set(detach(key), slot);
    return slot;
  }

  private remove(key: string, slot: number): void {
    this.slots.delete(key);
    this.meter.clear(slot);
    if (this.notes) this.notes[slot] = 0;
    this.free.push(slot);
    this.budget.release(1);
  }

  /** Gives memory back once most slots are free. */
  private compact(): void {
    if (this.free.length < Math.max(1_024, 3 * this.size)) return;
    const from = [SHARED_SLOT];
    this.slots.forEach((slot, key) => this.slots.set(key, from.push(slot) - 1));
    this.free = [];
    this.nextSlot = from.length;
    this.resize(from.length + FIRST_CAPACITY, from);
  }

  private resize(capacity: number, from?: readonly number[]): void {
    const refusing = new Uint8Array(capacity);
    refusing.set(from?.map((slot) => this.refusing[slot]!) ?? this.refusing);
    this.refusing = refusing;
    this.notes &&= new Uint8Array(capacity);
    this.meter.resize(capacity, from);
  }
}
