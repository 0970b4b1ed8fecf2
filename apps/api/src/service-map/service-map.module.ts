import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { ServiceMapController } from './service-map.controller';
import { ServiceMaps } from './service-maps';

@Module({
  imports: [MetricsModule],
  controllers: [ServiceMapController],
  providers: [ServiceMaps],
})
export class ServiceMapModule {}
