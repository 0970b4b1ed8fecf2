import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { DegradationController } from './degradation.controller';
import { Degradations } from './degradations';
import { Automation } from './triggers/automation';

@Module({
  imports: [MetricsModule],
  controllers: [DegradationController],
  providers: [Automation, Degradations],
})
export class DegradationModule {}
