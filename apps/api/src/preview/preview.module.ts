import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { PreviewController } from './preview.controller';
import { Previews } from './previews';
import { Traces } from './traces';

@Module({
  imports: [MetricsModule],
  controllers: [PreviewController],
  providers: [Previews, Traces],
})
export class PreviewModule {}
