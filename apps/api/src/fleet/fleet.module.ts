import { Module } from '@nestjs/common';
import { MetricsModule } from '../metrics/metrics.module';
import { AbandonedServices } from './abandoned-services';
import { FleetView } from './fleet-view';
import { FleetController } from './fleet.controller';
import { WatchGateway } from './watch.gateway';
import { Watchers } from './watchers';

@Module({
  imports: [MetricsModule],
  controllers: [FleetController],
  providers: [AbandonedServices, FleetView, Watchers, WatchGateway],
})
export class FleetModule {}
