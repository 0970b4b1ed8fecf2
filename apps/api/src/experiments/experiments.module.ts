import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { Comparisons } from './comparisons';
import { Guardrails } from './guardrails';
import { Runs } from './runs';

@Module({
  imports: [MetricsModule],
  providers: [Comparisons, Guardrails, Runs],
  exports: [Comparisons],
})
export class ExperimentsModule {}
