import { Module } from '@nestjs/common';
import { RedisConnection } from '../redis/redis-connection';
import { Journal } from './archive/journal';
import { Rollups } from './archive/rollups';
import { StoredTallies } from './archive/stored-tallies';
import { Burst } from './burst';
import { Gate } from './gate';
import { History } from './history';
import { Ingest } from './ingest';
import { Follower } from './log/follower';
import { MemoryLog } from './log/memory-log';
import { MetricLog } from './log/metric-log';
import { Outbox } from './log/outbox';
import { RedisLog } from './log/redis-log';
import { MetricsController } from './metrics.controller';
import { Presence } from './presence/presence';
import { Seconds } from './series/seconds';
import { Tallies } from './tallies';
import { Upkeep } from './upkeep';

@Module({
  controllers: [MetricsController],
  providers: [
    {
      provide: MetricLog,
      inject: [RedisConnection],
      useFactory: ({ client }: RedisConnection) =>
        client ? new RedisLog(client) : new MemoryLog(),
    },
    { provide: Seconds, useFactory: () => new Seconds() },
    Burst,
    Follower,
    Gate,
    History,
    Ingest,
    Journal,
    Outbox,
    Presence,
    Rollups,
    StoredTallies,
    Tallies,
    Upkeep,
  ],
  exports: [History, Tallies, Ingest, Presence, Seconds],
})
export class MetricsModule {}
