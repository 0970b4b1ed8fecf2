import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { Counts } from './counts';
import { Drills } from './drills';
import { DrillsController } from './drills.controller';
import { Supervisor } from './supervisor';
import { Watches } from './watches';

@Module({
  imports: [MetricsModule],
  controllers: [DrillsController],
  providers: [Counts, Drills, Supervisor, Watches],
  exports: [Watches],
})
export class DrillsModule {}
