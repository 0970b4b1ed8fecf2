import { Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_PIPE } from '@nestjs/core';
import { AlertsModule } from './alerts/alerts.module';
import { AuditController } from './audit/audit.controller';
import { AccessGuard } from './auth/access';
import { BackupController } from './backup/backup.controller';
import { BusModule } from './bus/bus.module';
import { ChecksModule } from './checks/checks.module';
import { CountersModule } from './counters/counters.module';
import { DegradationModule } from './degradation/degradation.module';
import { DrillsModule } from './drills/drills.module';
import { Experiments } from './experiments/experiments';
import { ExperimentsController } from './experiments/experiments.controller';
import { ExperimentsModule } from './experiments/experiments.module';
import { ExplainModule } from './explain/explain.module';
import { FleetModule } from './fleet/fleet.module';
import { GatewayModule } from './gateway/gateway.module';
import { ProblemFilter } from './http/problem';
import { SchemaPipe } from './http/schema-pipe';
import { LiveStates } from './live/live-states';
import { LiveController } from './live/live.controller';
import { MetricsModule } from './metrics/metrics.module';
import { OpenApi, OpenApiController } from './openapi/openapi.controller';
import { Policies } from './policies/policies';
import { PoliciesController } from './policies/policies.controller';
import { PolicyText } from './policies/policy-text';
import { Revisions } from './policies/revisions';
import { PreviewModule } from './preview/preview.module';
import { ProbesController } from './probes/probes.controller';
import { PrometheusModule } from './prometheus/prometheus.module';
import { RedisModule } from './redis/redis.module';
import { RefusalsModule } from './refusals/refusals.module';
import { ReplicasModule } from './replicas/replicas.module';
import { Schedules } from './schedules/schedules';
import { SchedulesController } from './schedules/schedules.controller';
import { ServiceMapModule } from './service-map/service-map.module';
import { Links } from './sessions/links';
import { PasswordThrottle } from './sessions/password-throttle';
import { Sessions } from './sessions/sessions';
import { SessionsController } from './sessions/sessions.controller';
import { SlaModule } from './sla/sla.module';
import { Templates } from './sla/templates';
import { TemplatesController } from './sla/templates.controller';
import { ShadowController } from './shadow/shadow.controller';
import { Shadows } from './shadow/shadows';
import { SnapshotsModule } from './snapshots/snapshots.module';
import { Tokens } from './tokens/tokens';
import { TokensController } from './tokens/tokens.controller';
import { Trials } from './trials/trials';
import { TrialsController } from './trials/trials.controller';
import { Users } from './users/users';
import { UsersController } from './users/users.controller';

@Module({
  imports: [
    RedisModule,
    BusModule,
    ReplicasModule,
    SnapshotsModule,
    MetricsModule,
    FleetModule,
    CountersModule,
    DegradationModule,
    DrillsModule,
    ExperimentsModule,
    AlertsModule,
    SlaModule,
    ExplainModule,
    PreviewModule,
    RefusalsModule,
    PrometheusModule,
    ServiceMapModule,
    GatewayModule,
    ChecksModule,
  ],
  controllers: [
    PoliciesController,
    LiveController,
    ExperimentsController,
    TrialsController,
    ShadowController,
    SchedulesController,
    TemplatesController,
    AuditController,
    BackupController,
    SessionsController,
    UsersController,
    TokensController,
    ProbesController,
    OpenApiController,
  ],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_PIPE, useClass: SchemaPipe },
    { provide: APP_FILTER, useClass: ProblemFilter },
    Policies,
    PolicyText,
    Revisions,
    LiveStates,
    Experiments,
    Trials,
    Shadows,
    Schedules,
    Templates,
    Sessions,
    Links,
    PasswordThrottle,
    Users,
    Tokens,
    OpenApi,
  ],
})
export class AppModule {}
