import type { InstanceMessage, Report } from '@spillway/contracts';
import type { Engine } from '@spillway/engine';
import { VitalsMonitor } from './vitals';

/** The server counts a report once if it is sent again within a minute. */
export const BACKLOG_MS = 50_000;
/** Rows of resources, rules, breakers and refusals in the whole backlog. */
const BACKLOG_ROWS = 20_000;
/** A trace counts as one row for each this many characters. */
const TRACE_ROW_LENGTH = 500;
/** A report this much older than a heartbeat is taken to have arrived. */
const DELIVERED_AFTER_MS = 3_000;
/** Timers may fire a little early, and a report must not leave before its second ends. */
const MARGIN_MS = 5;

type Send = (message: InstanceMessage) => boolean;

interface Entry {
  readonly report: Omit<Report, 'secondMs'>;
  /** A moment inside the second that it covers, on the monotonic clock. */
  readonly atMs: number;
  readonly rows: number;
  /** Fixed when first sent, since until then the server's time may be unknown. */
  secondMs?: number;
  sentAtMs?: number;
}

/**
 * Sends a report just after each second of the server's clock ends. Reports wait while the server is
 * away, and those that a dying connection may have swallowed are sent again.
 */
export class Reporter {
  readonly #vitals = VitalsMonitor.acquire();
  #backlog: Entry[] = [];
  #sequence = 0;
  #send: Send | undefined;
  #timer: NodeJS.Timeout | undefined;
  #collectedAtMs = performance.now();
  #timed = false;

  constructor(private readonly engine: Pick<Engine, 'drain' | 'serverNowMs'>) {
    this.#schedule();
  }

  /** A heartbeat came, so the connection works and the engine knows the server's time. */
  heard(send: Send): void {
    const deliveredMs = performance.now() - DELIVERED_AFTER_MS;
    this.#backlog = this.#backlog.filter(({ sentAtMs = Infinity }) => sentAtMs > deliveredMs);
    this.#send = send;
    this.#flush();
    if (!this.#timed && this.#timer) this.#schedule();
    this.#timed = true;
  }

  detach(): void {
    this.#send = undefined;
    for (const entry of this.#backlog) entry.sentAtMs = undefined;
  }

  /** Reports the unfinished second, and stops. */
  finish(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#collect();
    this.#vitals.release();
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    const leftMs = 1_000 - (this.engine.serverNowMs() % 1_000);
    this.#timer = setTimeout(() => {
      this.#collect();
      this.#schedule();
    }, leftMs + MARGIN_MS).unref();
  }

  #collect(): void {
    const nowMs = performance.now();
    const traffic = this.engine.drain();
    this.#backlog.push({
      report: { ...traffic, ...this.#vitals.read(), sequence: this.#sequence++ },
      atMs: (this.#collectedAtMs + nowMs) / 2,
      rows:
        traffic.resources.length +
        traffic.rules.length +
        traffic.breakers.length +
        (traffic.refusals?.rows.length ?? 0) +
        (traffic.trace?.rows.length ?? 0) / TRACE_ROW_LENGTH,
    });
    this.#collectedAtMs = nowMs;
    let rows = this.#backlog.reduce((total, entry) => total + entry.rows, 0);
    while (this.#backlog.length > 1) {
      if (rows <= BACKLOG_ROWS && nowMs - this.#backlog[0]!.atMs <= BACKLOG_MS) break;
      rows -= this.#backlog.shift()!.rows;
    }
    this.#flush();
  }

  #flush(): void {
    if (!this.#send) return;
    const nowMs = performance.now();
    const offsetMs = this.engine.serverNowMs() - nowMs;
    for (const entry of this.#backlog) {
      if (entry.sentAtMs !== undefined) continue;
      const secondMs = (entry.secondMs ??= Math.floor((entry.atMs + offsetMs) / 1_000) * 1_000);
      if (!this.#send({ type: 'report', report: { ...entry.report, secondMs } })) return;
      entry.sentAtMs = nowMs;
    }
  }
}
