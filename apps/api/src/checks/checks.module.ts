import { Module } from '@nestjs/common';
import { CountersModule } from '../counters/counters.module';
import { MetricsModule } from '../metrics/metrics.module';
import { Callers } from './callers';
import { ChecksController } from './checks.controller';
import { Deciders } from './deciders';
import { GrpcPort } from './envoy/grpc-port';
import { JsonController } from './envoy/json.controller';
import { RateLimitService } from './envoy/rate-limit-service';
import { ForwardAuthController } from './forward-auth.controller';

/** Decisions for callers that have no SDK. */
@Module({
  imports: [MetricsModule, CountersModule],
  controllers: [ChecksController, ForwardAuthController, JsonController],
  providers: [Callers, Deciders, GrpcPort, RateLimitService],
})
export class ChecksModule {}
