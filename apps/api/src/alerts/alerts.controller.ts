import { Controller, Delete, Get, Param, Query } from '@nestjs/common';
import { alertSchema, alertsQuerySchema, textSchema } from '@spillway/contracts';
import type { Alert, AlertsQuery, ServiceRef } from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Alerts } from './alerts';

@Controller()
export class AlertsController {
  constructor(private readonly alerts: Alerts) {}

  @Get('api/v1/environments/:environment/alerts')
  @Access('viewer')
  @Responds(alertSchema.array(), 'The alerts that are firing, worst first')
  firing(
    @Caller() caller: Principal,
    @Param('environment') environment: string,
    @Query({ schema: alertsQuerySchema }) { service }: AlertsQuery,
  ): Promise<Alert[]> {
    return this.alerts.firing(caller, environment, service);
  }

  @Delete(`${SERVICE_PATH}/alerts/:key`)
  @Access('operator')
  @Responds(null, 'Dismiss an alert; it fires again if its condition is seen again')
  dismiss(
    @Caller() caller: Principal,
    @Target() ref: ServiceRef,
    @Param('key', { schema: textSchema(200) }) key: string,
  ): Promise<void> {
    return this.alerts.dismiss(ref, key, caller.name);
  }
}
