import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { Declarations } from './declarations';
import { SlaController } from './sla.controller';

@Module({
  imports: [MetricsModule],
  controllers: [SlaController],
  providers: [Declarations],
  exports: [Declarations],
})
export class SlaModule {}
