import { Module } from '@nestjs/common';
import { CountersModule } from '../counters/counters.module';
import { DrillsModule } from '../drills/drills.module';
import { MetricsModule } from '../metrics/metrics.module';
import { Audiences } from './audiences';
import { SdkGateway } from './sdk.gateway';

@Module({
  imports: [MetricsModule, CountersModule, DrillsModule],
  providers: [Audiences, SdkGateway],
})
export class GatewayModule {}
