import { Injectable, Logger } from '@nestjs/common';
import { serviceId, type Report, type ServiceRef } from '@spillway/contracts';
import { Listeners } from '../bus/listeners';
import { OutageLog } from '../replicas/outage-log';
import { Burst } from './burst';
import { Gate } from './gate';
import { Gathering, rowsOf } from './gathering';
import { MetricLog } from './log/metric-log';
import { Outbox } from './log/outbox';
import { mergeReports, type Arrival } from './merge-reports';
import { Presence } from './presence/presence';
import { Seconds } from './series/seconds';

/** Instances report together, so a short wait lets most of a second be merged in one go. */
const GATHER_MS = 80;
/** The wait goes on while reports keep coming, but not past this. */
const MAX_GATHER_MS = 700;
const MAX_JOINED = 1_024;
/** Rows of resources and rules that may wait to be counted: several seconds of the largest fleet. */
export const MAX_WAITING_ROWS = 1_000_000;

/** From the start of a report's second. One that takes longer was held up, or is being sent again. */
const ON_TIME_MS = 1_500;

/** With the instance's name on the dashboard, which it may have left by the time that it is counted. */
type NamedArrival = Arrival & { name: string };

/** Where instances' reports come in. */
@Injectable()
export class Ingest {
  private readonly logger = new Logger(Ingest.name);
  private readonly listeners = new Listeners<[NamedArrival]>(this.logger);
  private readonly gathering = new Gathering<NamedArrival>();
  private readonly overload = new OutageLog(Ingest.name, 'Keeping up with reports');
  private waitingRows = 0;
  private gatheringSinceMs = 0;
  private timer: NodeJS.Timeout | undefined;
  /** The last batch in line, until its counting starts. */
  private last: NamedArrival[] | undefined;
  private counted = Promise.resolve();

  constructor(
    private readonly burst: Burst,
    private readonly gate: Gate,
    private readonly presence: Presence,
    private readonly seconds: Seconds,
    private readonly log: MetricLog,
    private readonly outbox: Outbox,
  ) {}

  report(ref: ServiceRef, bootId: string, report: Report): void {
    if (this.waitingRows > MAX_WAITING_ROWS) {
      return this.overload.failed('some are dropped, so charts read low. Add a replica');
    }
    const service = serviceId(ref);
    const instance = `${service}/${bootId}`;
    const placement = this.gate.place(instance, report, Date.now());
    if (!placement) return;
    this.waitingRows += rowsOf({ report });
    this.burst.goesOn();
    const name = this.presence.reported(ref, bootId, report) ?? 'check endpoint';
    this.enqueue(this.gathering.add({ service, instance, name, report, ...placement }));
    if (!this.timer) {
      this.gatheringSinceMs = performance.now();
      this.timer = setTimeout(() => void this.flush(), GATHER_MS);
    } else if (performance.now() - this.gatheringSinceMs < MAX_GATHER_MS) {
      this.timer.refresh();
    }
  }

  /** Each report once, on whichever replica counts it. */
  onCounted(listener: (arrival: NamedArrival) => void): void {
    this.listeners.add(listener);
  }

  /**
   * For readers: gives the moment as of which to read. That is now, once the newest second's reports
   * have stopped coming. A large fleet's take long, so meanwhile the second before stays the newest.
   */
  async settle(): Promise<number> {
    return this.burst.isLarge ? (this.burst.heldAtMs ?? Date.now()) : await this.newestSecond();
  }

  /** Like `settle`, but waits however large the fleet is. */
  async newestSecond(): Promise<number> {
    await this.burst.over();
    await this.flush();
    return this.burst.heldAtMs ?? Date.now();
  }

  /** Resolves once every report received so far can be read on this replica. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.enqueue(this.gathering.take());
    return this.counted;
  }

  private enqueue(batches: readonly NamedArrival[][]): void {
    for (const arrivals of batches) {
      // Each batch waits for Redis, so many small ones in line would fall behind on a busy replica.
      if (this.last && this.last.length + arrivals.length <= MAX_JOINED) {
        this.last.push(...arrivals);
        continue;
      }
      this.last = arrivals;
      this.counted = this.counted
        .then(() => {
          if (this.last === arrivals) this.last = undefined;
          for (const arrival of arrivals) this.waitingRows -= rowsOf(arrival);
          if (this.waitingRows < MAX_WAITING_ROWS / 2) this.overload.succeeded();
          return this.count(arrivals);
        })
        .catch((error: unknown) => this.logger.error(error));
    }
  }

  private async count(arrivals: readonly NamedArrival[]): Promise<void> {
    const claimed = await this.log.claim(
      arrivals.map(({ instance, report }) => `${instance}/${report.sequence}`),
      arrivals.some(({ secondMs }) => Date.now() - secondMs > ON_TIME_MS),
    );
    const fresh = arrivals.filter((_, index) => claimed[index]);
    if (fresh.length === 0) return;
    const batch = mergeReports(fresh, this.seconds);
    this.outbox.put(batch);
    this.seconds.add(batch);
    for (const arrival of fresh) this.listeners.emit(arrival);
  }
}
