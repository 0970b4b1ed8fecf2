import { Injectable, type OnModuleInit } from '@nestjs/common';
import { durationMs, type TimelinePage, type TimelineQuery } from '@spillway/contracts';
import { withinScope, type Principal } from '../auth/principal';
import { Database } from '../database/database';
import { toPage } from '../database/page';
import { Leader } from '../replicas/leader';
import { toEvent } from './events';

const KEPT_MS = durationMs('90d');

@Injectable()
export class Timeline implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly leader: Leader,
  ) {}

  onModuleInit(): void {
    this.leader.every('Trimming the timeline', durationMs('1h'), () => this.trim());
  }

  /** What happened to a whole environment also belongs to the story of each of its services. */
  async list(reader: Principal, environment: string, query: TimelineQuery): Promise<TimelinePage> {
    const { kinds, before, limit } = query;
    const services = [query.service, withinScope(reader).service].filter(Boolean);
    const rows = await this.database.event.findMany({
      where: {
        environment,
        kind: { in: kinds },
        id: { lt: before },
        AND: services.map((service) => ({ OR: [{ service }, { service: null }] })),
      },
      orderBy: { id: 'desc' },
      take: limit + 1,
    });
    return toPage(rows.map(toEvent), limit, ({ id }) => id);
  }

  async trim(): Promise<void> {
    const old = { lt: new Date(Date.now() - KEPT_MS) };
    await this.database.event.deleteMany({ where: { at: old } });
    await this.database.alert.deleteMany({ where: { resolvedAt: old } });
  }
}
