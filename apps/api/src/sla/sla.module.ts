import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { Declarations } from './declarations';
import { SlaController } from './sla.controller';
import { Slas } from './slas';

@Module({
  imports: [MetricsModule],
  controllers: [SlaController],
  providers: [Declarations, Slas],
  exports: [Declarations, Slas],
})
export class SlaModule {}
