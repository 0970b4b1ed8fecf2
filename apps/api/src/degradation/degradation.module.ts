import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { DegradationController } from './degradation.controller';
import { Degradations } from './degradations';
import { Automation } from './triggers/automation';
import { Witness } from './triggers/witness';

@Module({
  imports: [MetricsModule],
  controllers: [DegradationController],
  providers: [Automation, Degradations, Witness],
  exports: [Automation, Witness],
})
export class DegradationModule {}
