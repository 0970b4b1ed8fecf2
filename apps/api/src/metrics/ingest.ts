import { Injectable, Logger } from '@nestjs/common';
import { serviceId, type Report, type ServiceRef } from '@spillway/contracts';
import { Listeners } from '../bus/listeners';
import { Burst } from './burst';
import { Gate } from './gate';
import { MetricLog } from './log/metric-log';
import { Outbox } from './log/outbox';
import { mergeReports, type Arrival } from './merge-reports';
import { Presence } from './presence/presence';
import { Seconds } from './series/seconds';

/** Instances report together, so a short wait lets most of a second be merged in one go. */
const GATHER_MS = 80;
/** Few enough that reports are garbage before the collector would have to move them. */
const MAX_GATHERED = 64;

/** With the instance's name on the dashboard, which it may have left by the time that it is counted. */
type NamedArrival = Arrival & { name: string };

/** Where instances' reports come in. */
@Injectable()
export class Ingest {
  private readonly logger = new Logger(Ingest.name);
  private readonly listeners = new Listeners<[NamedArrival]>(this.logger);
  private gathered: NamedArrival[] = [];
  private timer: NodeJS.Timeout | undefined;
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
    const service = serviceId(ref);
    const instance = `${service}/${bootId}`;
    const placement = this.gate.place(instance, report, Date.now());
    if (!placement) return;
    this.burst.goesOn();
    this.presence.reported(ref, bootId, report);
    const name = this.presence.nameOf(ref, bootId) ?? 'check endpoint';
    this.gathered.push({ service, instance, name, report, ...placement });
    if (this.gathered.length >= MAX_GATHERED) void this.flush();
    else this.timer ??= setTimeout(() => void this.flush(), GATHER_MS);
  }

  /** Each report once, on whichever replica counts it. */
  onCounted(listener: (arrival: NamedArrival) => void): void {
    this.listeners.add(listener);
  }

  /** For readers: `flush`, once the reports of the newest second have stopped coming. */
  async settle(): Promise<void> {
    await this.burst.over();
    await this.flush();
  }

  /** Resolves once every report received so far can be read on this replica. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const arrivals = this.gathered;
    if (arrivals.length > 0) {
      this.gathered = [];
      this.counted = this.counted
        .then(() => this.count(arrivals))
        .catch((error: unknown) => this.logger.error(error));
    }
    return this.counted;
  }

  private async count(arrivals: readonly NamedArrival[]): Promise<void> {
    const claimed = await this.log.claim(
      arrivals.map(({ instance, report }) => `${instance}/${report.sequence}`),
    );
    const fresh = arrivals.filter((_, index) => claimed[index]);
    if (fresh.length === 0) return;
    const batch = mergeReports(fresh, this.seconds);
    this.outbox.put(batch);
    this.seconds.add(batch);
    for (const arrival of fresh) this.listeners.emit(arrival);
  }
}
