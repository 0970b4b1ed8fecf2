import type { FirstRefusal, RefusalLedger } from '@spillway/engine';
import type { Events } from './events';

export const MAX_EVENTS_PER_SECOND = 100;

export interface RefusalEvent extends FirstRefusal {
  /** The refusals since the last event that had none of their own. */
  suppressed: number;
}

/** Emits a key's first refusal by a rule in each second, once the decision has been returned. */
export class RefusalEvents {
  #timer: NodeJS.Timeout | undefined;
  #room = MAX_EVENTS_PER_SECOND;
  #told = 0;

  /** `reported` says that reports empty the ledger each second. Otherwise this does. */
  constructor(
    private readonly ledger: RefusalLedger,
    private readonly events: Events,
    private readonly reported: boolean,
  ) {}

  /** Until somebody listens, refusals cost nothing here. */
  start(): void {
    if (this.#timer) return;
    this.ledger.open = true;
    this.ledger.onFirst = (refusal, earlier) => this.#emit(refusal, earlier);
    this.#timer = setInterval(() => {
      this.#room = MAX_EVENTS_PER_SECOND;
      if (!this.reported) this.ledger.drain();
    }, 1_000).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.ledger.onFirst = undefined;
  }

  #emit(refusal: FirstRefusal, earlier: number): void {
    if (this.#room-- <= 0) return;
    const event = { ...refusal, suppressed: earlier - this.#told };
    this.#told = earlier + 1;
    queueMicrotask(() => this.events.emit('refusal', event));
  }
}
