import { Module } from '@nestjs/common';
import { CountersModule } from '../counters/counters.module';
import { MetricsModule } from '../metrics/metrics.module';
import { ExplainController } from './explain.controller';
import { Explainer } from './explainer';

@Module({
  imports: [CountersModule, MetricsModule],
  controllers: [ExplainController],
  providers: [Explainer],
})
export class ExplainModule {}
