import { Controller, Get, Param } from '@nestjs/common';
import {
  environmentSchema,
  fleetSchema,
  instanceSchema,
  serviceLiveSchema,
  serviceStatusSchema,
  type Environment,
  type Fleet,
  type Instance,
  type ServiceLive,
  type ServiceRef,
  type ServiceStatus,
} from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { FleetView } from './fleet-view';

@Controller()
@Access('viewer')
export class FleetController {
  constructor(private readonly view: FleetView) {}

  @Get('api/v1/environments')
  @Responds(environmentSchema.array(), 'The environments that the caller may see')
  async environments(@Caller() caller: Principal): Promise<Environment[]> {
    await this.view.settle();
    return this.view.environments(caller);
  }

  @Get('api/v1/environments/:environment/services')
  @Responds(fleetSchema, "An environment's services, now")
  async fleet(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
  ): Promise<Fleet> {
    await this.view.settle();
    return this.view.fleet(environment, caller);
  }

  @Get('api/v1/environments/:environment/live')
  @Responds(serviceLiveSchema.array(), "An environment's services that have live state, with it")
  async live(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
  ): Promise<ServiceLive[]> {
    return this.view.live(environment, caller);
  }

  @Get(`${SERVICE_PATH}/status`)
  @Responds(serviceStatusSchema, "A service's resources, rules and breakers, now")
  async status(@Target() ref: ServiceRef): Promise<ServiceStatus> {
    await this.view.settle();
    return this.view.status(ref);
  }

  @Get(`${SERVICE_PATH}/instances`)
  @Responds(instanceSchema.array(), "A service's connected instances")
  async instances(@Target() ref: ServiceRef): Promise<Instance[]> {
    await this.view.settle();
    return this.view.instances(ref);
  }
}
