import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { SlaModule } from '../sla/sla.module';
import { Exposition } from './exposition';
import { PrometheusController } from './prometheus.controller';
import { Received } from './received';

@Module({
  imports: [MetricsModule, SlaModule],
  controllers: [PrometheusController],
  providers: [Exposition, Received],
})
export class PrometheusModule {}
