import { Controller, Get, Param, Query } from '@nestjs/common';
import {
  metricsQuerySchema,
  metricsSchema,
  nameSchema,
  durationMs,
  rangeQuerySchema,
  ruleMetricsSchema,
  type Metrics,
  type MetricsQuery,
  type RuleMetrics,
  type ServiceRef,
} from '@spillway/contracts';
import { Access, SERVICE_PATH, Target } from '../auth/access';
import { Responds } from '../http/responds';
import { History } from './history';

@Controller(SERVICE_PATH)
@Access('viewer')
export class MetricsController {
  constructor(private readonly history: History) {}

  @Get('metrics')
  @Responds(metricsSchema, "A service's or a resource's traffic over a range")
  traffic(
    @Target() ref: ServiceRef,
    @Query({ schema: metricsQuerySchema }) query: MetricsQuery,
  ): Promise<Metrics> {
    return this.history.traffic(ref, durationMs(query.range), query.resource);
  }

  @Get('rules/:name/metrics')
  @Responds(ruleMetricsSchema, "A rule's decisions over a range, and the keys refused most")
  rule(
    @Target() ref: ServiceRef,
    @Param('name', { schema: nameSchema }) name: string,
    @Query({ schema: rangeQuerySchema }) query: Pick<MetricsQuery, 'range'>,
  ): Promise<RuleMetrics> {
    return this.history.rule(ref, durationMs(query.range), name);
  }
}
