import { MAX_COUNTER_REQUESTS, type CounterReply, type CounterRequest } from '@spillway/contracts';
import type { Clock, Timer } from '@spillway/engine';
import type { CounterStore } from '../store';

/** One request to the store. It is worded as late as possible, so that later calls can join it. */
export interface Errand {
  request(nowMs: number): CounterRequest;
  /** Called exactly once, with null when no usable answer came in time. */
  answered(reply: CounterReply, nowMs: number): void;
}

const MISSES_FOR_OUTAGE = 3;
const PROBE_INTERVAL_MS = 250;
/** A timer that fires later than this shows that the event loop was held up. */
const STALL_MS = 5;

/** Batches errands, keeps their deadline, and knows whether the store is worth asking. */
export class StoreLink {
  /** While true, counters decide on their own and only probes are sent. */
  down = false;
  private queue: Errand[] = [];
  private flushing = false;
  private inFlight = 0;
  private sent = 0;
  private heard = 0;
  private misses = 0;
  /** Batches up to this one were already out at the last miss, and are part of that miss. */
  private missedUpTo = 0;
  private probeTimer: Timer | undefined;
  private closed = false;
  private readonly idlers: (() => void)[] = [];

  constructor(
    private readonly store: CounterStore,
    private readonly clock: Clock,
    private readonly deadlineMs: number,
    private readonly defer: (callback: () => void) => void,
  ) {}

  /** The errand may be sent before this returns, and is never answered before. */
  add(errand: Errand): void {
    if (this.queue.push(errand) >= (this.store.batchSize ?? MAX_COUNTER_REQUESTS)) this.flush();
    else if (!this.flushing) {
      this.flushing = true;
      this.defer(() => {
        this.flushing = false;
        this.flush();
      });
    }
  }

  probe(): void {
    this.probeTimer?.cancel();
    if (!this.down || this.closed) return;
    // The key varies, so that one lost node of a Cluster does not fail every probe.
    const target = { counter: 'probe', key: String(this.sent % 64), limit: 1, perMs: 0 };
    const errand: Errand = {
      request: () => ({ op: 'peek', algorithm: 'concurrency', capacity: 1, ...target }),
      answered: () => this.probeLater(),
    };
    this.send([errand], false);
  }

  /** Resolves when nothing is left to send or to wait for. */
  close(): Promise<void> {
    this.closed = true;
    this.probeTimer?.cancel();
    this.flush();
    if (this.inFlight === 0) return Promise.resolve();
    return new Promise((resolve) => this.idlers.push(resolve));
  }

  private flush(): void {
    const errands = this.queue;
    if (errands.length === 0) return;
    this.queue = [];
    this.send(errands, true);
  }

  private send(errands: Errand[], awaited: boolean): void {
    const { clock } = this;
    const number = ++this.sent;
    const sentMs = clock.now();
    let timer: Timer | undefined;
    const settle = (replies?: unknown): void => {
      if (!timer) return;
      timer.cancel();
      timer = undefined;
      if (awaited) this.inFlight--;
      this.deliver(errands, number, replies);
    };
    // Replies that arrived while the loop was held up are read before the store is blamed.
    const wait = (fromMs: number, forMs: number, heardBefore: number): void => {
      const expire = (): void => {
        const nowMs = clock.now();
        const stalled = nowMs - fromMs - forMs > STALL_MS;
        if (stalled && this.heard > heardBefore) wait(nowMs, this.deadlineMs / 2, this.heard);
        else this.defer(settle);
      };
      timer = clock.after(forMs, expire, awaited);
    };
    if (awaited) this.inFlight++;
    wait(sentMs, this.deadlineMs, -1);
    try {
      const requests = errands.map((errand) => errand.request(sentMs));
      this.store.exchange(requests).then(settle, () => settle());
    } catch {
      this.defer(settle);
    }
  }

  private deliver(errands: Errand[], number: number, replies: unknown): void {
    const given: unknown[] =
      Array.isArray(replies) && replies.length === errands.length ? replies : [];
    if (given.some(isAnswer)) {
      this.heard++;
      this.misses = 0;
      this.down = false;
    } else if (number > this.missedUpTo) {
      this.missedUpTo = this.sent;
      this.down = ++this.misses >= MISSES_FOR_OUTAGE;
      this.probeLater();
    }
    const nowMs = this.clock.now();
    errands.forEach((errand, index) => {
      const reply = given[index];
      errand.answered(isAnswer(reply) ? reply : null, nowMs);
    });
    if (!this.closed) return;
    this.flush();
    if (this.inFlight === 0) this.idlers.splice(0).forEach((resolve) => resolve());
  }

  private probeLater(): void {
    this.probeTimer?.cancel();
    if (!this.down || this.closed) return;
    this.probeTimer = this.clock.after(PROBE_INTERVAL_MS, () => this.probe());
  }
}

/** What `counterAnswerSchema` says, at a cost that suits every exact decision. */
function isAnswer(reply: unknown): reply is NonNullable<CounterReply> {
  if (typeof reply !== 'object' || reply === null) return false;
  const { granted, remaining, waitMs, atMs } = reply as Record<string, unknown>;
  return isAmount(granted) && isAmount(remaining) && isAmount(waitMs) && Number.isFinite(atMs);
}

function isAmount(value: unknown): boolean {
  return typeof value === 'number' && value >= 0 && value < Infinity;
}
