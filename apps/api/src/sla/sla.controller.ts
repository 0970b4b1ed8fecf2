import { Controller, Get, Param } from '@nestjs/common';
import {
  declaredSlaSchema,
  nameSchema,
  slaOverviewSchema,
  templateUserSchema,
} from '@spillway/contracts';
import type { DeclaredSla, ServiceRef, SlaOverview, TemplateUser } from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Declarations } from './declarations';

export const SLA_PATH = 'api/v1/environments/:environment/sla';

@Controller()
@Access('viewer')
export class SlaController {
  constructor(private readonly declarations: Declarations) {}

  @Get(SLA_PATH)
  @Responds(slaOverviewSchema, 'How each service stands against its SLA, and which have none')
  overview(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
  ): Promise<SlaOverview> {
    return this.declarations.overview(environment, caller);
  }

  @Get(`${SERVICE_PATH}/sla`)
  @Responds(declaredSlaSchema, "A service's SLA, error budget and burn rates")
  read(@Target() ref: ServiceRef): Promise<DeclaredSla> {
    return this.declarations.of(ref);
  }

  @Get(`${SLA_PATH}/templates/:name/services`)
  @Responds(templateUserSchema.array(), 'The services on any version of a template')
  users(
    @Param('environment') environment: string,
    @Param('name', { schema: nameSchema }) name: string,
    @Caller() caller: Principal,
  ): Promise<TemplateUser[]> {
    return this.declarations.usersOf(name, environment, caller);
  }
}
