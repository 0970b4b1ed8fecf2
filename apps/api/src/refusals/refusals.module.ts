import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { RefusalLog } from './refusal-log';
import { RefusalTable } from './refusal-table';
import { RefusalsController } from './refusals.controller';

@Module({
  imports: [MetricsModule],
  controllers: [RefusalsController],
  providers: [RefusalLog, RefusalTable],
})
export class RefusalsModule {}
