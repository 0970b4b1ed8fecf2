/** A few milliseconds of work. */
const REPORTS_A_TURN = 100;

/**
 * A fleet's reports all come in the same moment. Only some are read in each turn of the event loop,
 * so that leases, saves and dashboards do not wait behind the rest.
 */
export class ReportQueue {
  /** At most one for each sender, which bounds them. */
  private readonly waiting = new Map<object, () => void>();
  private room = REPORTS_A_TURN;

  add(sender: object, read: () => void): void {
    this.finish(sender);
    this.waiting.set(sender, read);
    if (this.room > 0) this.take(sender);
  }

  /** Reads the sender's report now, if one is waiting, so that its frames stay in order. */
  finish(sender: object): void {
    const read = this.waiting.get(sender);
    this.waiting.delete(sender);
    read?.();
  }

  private take(sender: object): void {
    if (this.room-- === REPORTS_A_TURN) setImmediate(() => this.nextTurn());
    this.finish(sender);
  }

  private nextTurn(): void {
    this.room = REPORTS_A_TURN;
    for (const sender of this.waiting.keys()) {
      if (this.room === 0) return;
      this.take(sender);
    }
  }
}
