import { Module } from '@nestjs/common';
import { DegradationModule } from '../degradation/degradation.module';
import { MetricsModule } from '../metrics/metrics.module';
import { Timeline } from '../timeline/timeline';
import { TimelineController } from '../timeline/timeline.controller';
import { Courier } from '../webhooks/courier';
import { Deliveries } from '../webhooks/deliveries';
import { Webhooks } from '../webhooks/webhooks';
import { WebhooksController } from '../webhooks/webhooks.controller';
import { Alerting } from './alerting';
import { Alerts } from './alerts';
import { AlertsController } from './alerts.controller';
import { Burns } from './burns';

@Module({
  imports: [DegradationModule, MetricsModule],
  controllers: [AlertsController, TimelineController, WebhooksController],
  providers: [Alerting, Alerts, Burns, Courier, Deliveries, Timeline, Webhooks],
})
export class AlertsModule {}
