import { Controller, Get, Param, Query } from '@nestjs/common';
import { timelinePageSchema, timelineQuerySchema } from '@spillway/contracts';
import type { TimelinePage, TimelineQuery } from '@spillway/contracts';
import { Access, Caller } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Timeline } from './timeline';

@Controller('api/v1/environments/:environment/timeline')
export class TimelineController {
  constructor(private readonly timeline: Timeline) {}

  @Get()
  @Access('viewer')
  @Responds(timelinePageSchema, 'Alerts, changes and degradations, newest first')
  list(
    @Caller() caller: Principal,
    @Param('environment') environment: string,
    @Query({ schema: timelineQuerySchema }) query: TimelineQuery,
  ): Promise<TimelinePage> {
    return this.timeline.list(caller, environment, query);
  }
}
