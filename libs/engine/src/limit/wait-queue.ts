import { priorityOf } from '../adaptive/priority';
import type { Clock, Timer } from '../clock';
import { Reading } from '../counter';
import type { Call } from '../pipeline/call';

/** How a wait ended. A `Reading` is that of the debit which admitted the call. */
export type WaitResult = Reading | 'refused' | 'aborted' | 'lifted';

export interface QueueOwner {
  attempt(call: Call, key: string, out: Reading): boolean | Promise<boolean>;
  /** Hands back a debit whose caller left while it was on its way. */
  undo(call: Call, key: string, reading: Reading): void;
  /** How soon to ask again when a counter cannot say; undefined when `wake` will be called. */
  readonly pollMs: number | undefined;
}

interface Waiter {
  readonly call: Call;
  readonly rank: number;
  finish(result: WaitResult): void;
}

/** The calls that wait for one key: a first-in, first-out set for each priority. */
class Lane {
  readonly ranks = [new Set<Waiter>(), new Set<Waiter>(), new Set<Waiter>()];
  timer: Timer | undefined = undefined;
  retryAtMs = 0;
  asking = false;
  woken = false;

  get head(): Waiter | undefined {
    return this.ranks
      .find((waiters) => waiters.size > 0)
      ?.values()
      .next().value;
  }
}

/** One rule's waiting calls. Keys wait apart, so one key's backlog never delays another. */
export class WaitQueue {
  private readonly lanes = new Map<string, Lane>();
  private readonly all = new Lane();

  constructor(
    private readonly owner: QueueOwner,
    private readonly clock: Clock,
  ) {}

  get size(): number {
    return this.all.ranks.reduce((total, waiters) => total + waiters.size, 0);
  }

  has(key: string): boolean {
    return this.lanes.has(key);
  }

  /** The calls that would be served before this one. */
  ahead(call: Call, key: string): number {
    const ranks = this.lanes.get(key)?.ranks.slice(0, priorityOf(call) + 1) ?? [];
    return ranks.reduce((total, waiters) => total + waiters.size, 0);
  }

  /** The time until the key's next admission; 0 when that is not known. */
  retryInMs(key: string): number {
    return Math.max(0, (this.lanes.get(key)?.retryAtMs ?? 0) - this.clock.now());
  }

  /** True when there is room, if need be made by refusing a call of lower priority. */
  makeRoom(call: Call, maxSize: number): boolean {
    if (this.size < maxSize) return true;
    const lower = this.all.ranks
      .slice(priorityOf(call) + 1)
      .findLast((waiters) => waiters.size > 0);
    lower?.values().next().value?.finish('refused');
    return lower !== undefined;
  }

  /** `retryInMs` is what the counter said, if it has just refused this call. */
  wait(call: Call, key: string, maxWaitMs: number, retryInMs: number): Promise<WaitResult> {
    const signal = call.options?.signal;
    if (signal?.aborted) return Promise.resolve('aborted');
    const known = this.lanes.get(key);
    const lane = known ?? new Lane();
    this.lanes.set(key, lane);
    return new Promise((resolve) => {
      const leave = (result: WaitResult): void => {
        const wasHead = lane.head === waiter;
        waiter.finish(result);
        if (wasHead) this.wake(key);
      };
      const abort = (): void => leave('aborted');
      const deadline = this.clock.after(maxWaitMs, () => (this.wake(key), leave('refused')), true);
      const waiter: Waiter = {
        call,
        rank: priorityOf(call),
        finish: (result) => {
          if (!lane.ranks[waiter.rank]!.delete(waiter)) return;
          this.all.ranks[waiter.rank]!.delete(waiter);
          deadline.cancel();
          signal?.removeEventListener('abort', abort);
          if (!lane.head) {
            lane.timer?.cancel();
            this.lanes.delete(key);
          }
          resolve(result);
        },
      };
      lane.ranks[waiter.rank]!.add(waiter);
      this.all.ranks[waiter.rank]!.add(waiter);
      signal?.addEventListener('abort', abort);
      if (!known) this.sleep(key, lane, retryInMs);
      else if (lane.head === waiter) this.wake(key);
    });
  }

  /** Admits as many of the key's calls as its counter now allows. */
  wake(key: string): void {
    const lane = this.lanes.get(key);
    if (!lane) return;
    lane.woken = lane.asking;
    lane.timer?.cancel();
    for (let waiter = lane.head; waiter && !lane.asking; waiter = lane.head) {
      const reading = new Reading();
      const verdict = this.owner.attempt(waiter.call, key, reading);
      if (verdict === false) return this.sleep(key, lane, reading.waitMs);
      if (verdict === true) waiter.finish(reading);
      else void this.await(key, lane, waiter, verdict, reading);
    }
  }

  wakeAll(): void {
    if (this.lanes.size === 0) return;
    for (const key of this.lanes.keys()) this.wake(key);
  }

  finishAll(result: 'refused' | 'lifted'): void {
    for (const waiters of this.all.ranks) for (const waiter of waiters) waiter.finish(result);
  }

  private async await(
    key: string,
    lane: Lane,
    waiter: Waiter,
    verdict: Promise<boolean>,
    reading: Reading,
  ): Promise<void> {
    lane.asking = true;
    const admitted = await verdict;
    lane.asking = false;
    if (!admitted && !lane.woken) return this.sleep(key, lane, reading.waitMs);
    if (admitted && lane.ranks[waiter.rank]!.has(waiter)) waiter.finish(reading);
    else if (admitted) this.owner.undo(waiter.call, key, reading);
    this.wake(key);
  }

  private sleep(key: string, lane: Lane, waitMs: number): void {
    const delayMs = waitMs > 0 ? waitMs : this.owner.pollMs;
    lane.retryAtMs = this.clock.now() + waitMs;
    if (delayMs !== undefined && lane.head)
      lane.timer = this.clock.after(delayMs, () => this.wake(key));
  }
}
