import {
  Injectable,
  Logger,
  type BeforeApplicationShutdown,
  type OnModuleInit,
} from '@nestjs/common';
import { Bus } from '../bus/bus';
import { Leader } from '../replicas/leader';
import { ReplicaId } from '../replicas/replica-id';
import { Settings } from '../settings/settings';
import { Journal } from './archive/journal';
import { Rollups } from './archive/rollups';
import { Ingest } from './ingest';
import { Follower } from './log/follower';
import { APPENDED_TOPIC, Outbox } from './log/outbox';
import { Seconds } from './series/seconds';
import { SECOND_MS } from './series/time';
import { within } from './within';

/** How long a start or a stop waits for Redis, and a stop for Postgres. */
const REDIS_DEADLINE_MS = 2_000;
const JOURNAL_DEADLINE_MS = 5_000;

/** Keeps metrics moving: reports → log → journal → roll-ups, and back into memory at a start. */
@Injectable()
export class Upkeep implements OnModuleInit, BeforeApplicationShutdown {
  private readonly logger = new Logger('Metrics');
  private timer: NodeJS.Timeout | undefined;
  private unsubscribe: (() => void) | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly bus: Bus,
    private readonly leader: Leader,
    private readonly replicaId: ReplicaId,
    private readonly ingest: Ingest,
    private readonly seconds: Seconds,
    private readonly outbox: Outbox,
    private readonly follower: Follower,
    private readonly journal: Journal,
    private readonly rollups: Rollups,
  ) {}

  async onModuleInit(): Promise<void> {
    // After a long stop, the last minutes before it are too old for memory and not yet rolled up.
    await this.rollups.write().catch((error: unknown) => this.logger.error(error));
    await this.follower.restore();
    await within(REDIS_DEADLINE_MS, this.follower.catchUp(), undefined);

    this.unsubscribe = this.bus.subscribe(APPENDED_TOPIC, (_, from) => {
      if (from !== this.replicaId.value) void this.follower.catchUp();
    });
    this.timer = setInterval(() => {
      this.seconds.expire();
      void this.outbox.send();
      void this.follower.catchUp();
    }, SECOND_MS).unref();

    this.onLeader('metricsJournal', 2_000, () => this.journal.write());
    this.onLeader('metricsRollup', 20_000, async () => {
      await this.rollups.write();
      await this.rollups.prune();
      await this.journal.prune();
    });
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    this.unsubscribe?.();
    await this.ingest.flush();
    await within(REDIS_DEADLINE_MS, this.outbox.send(), undefined);
    const saved = this.save().then(() => true);
    if (!(await within(JOURNAL_DEADLINE_MS, saved, false))) {
      this.logger.warn('Stopping before the last seconds of metrics are in Postgres');
    }
  }

  private save(): Promise<void> {
    const unsent = this.outbox.abandon();
    return unsent.length > 0 ? this.journal.rescue(unsent) : this.journal.write();
  }

  private onLeader(name: string, defaultMs: number, work: () => Promise<void>): void {
    this.leader.every(name, this.settings.intervalMs(name, defaultMs), work);
  }
}
