import { Body, Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { liveStateSchema, shadowSwitchSchema } from '@spillway/contracts';
import type { LiveState, ServiceRef, ShadowSwitch } from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import { contains, outOfScope, type Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Shadows } from './shadows';

const OF_SERVICE = `${SERVICE_PATH}/shadow`;
const OF_ENVIRONMENT = 'api/v1/environments/:environment/shadow';

/** A token for one service passes the route's guard, and must not switch the others. */
function requireWhole(caller: Principal, environment: string): void {
  if (!contains(caller, { environment, service: null })) throw outOfScope(caller);
}

@Controller()
export class ShadowController {
  constructor(private readonly shadows: Shadows) {}

  @Put(OF_SERVICE)
  @Access('operator')
  @Responds(liveStateSchema, 'Put a service in shadow for a while, access rules aside')
  startService(
    @Target() ref: ServiceRef,
    @Caller() caller: Principal,
    @Body({ schema: shadowSwitchSchema }) request: ShadowSwitch,
  ): Promise<LiveState> {
    return this.shadows.startService(ref, caller.name, request);
  }

  @Delete(OF_SERVICE)
  @Access('operator')
  @Responds(null, "End a service's own shadow")
  endService(@Target() ref: ServiceRef, @Caller() caller: Principal): Promise<void> {
    return this.shadows.endService(ref, caller.name);
  }

  @Get(OF_ENVIRONMENT)
  @Access('viewer')
  @Responds(liveStateSchema.array(), "An environment's shadow: a list of one, or of none")
  readEnvironment(@Param('environment') environment: string): Promise<LiveState[]> {
    return this.shadows.readEnvironment(environment);
  }

  @Put(OF_ENVIRONMENT)
  @Access('operator')
  @Responds(liveStateSchema, 'Put every service of an environment in shadow, new ones included')
  startEnvironment(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
    @Body({ schema: shadowSwitchSchema }) request: ShadowSwitch,
  ): Promise<LiveState> {
    requireWhole(caller, environment);
    return this.shadows.startEnvironment(environment, caller.name, request);
  }

  @Delete(OF_ENVIRONMENT)
  @Access('operator')
  @Responds(null, "End an environment's shadow")
  endEnvironment(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
  ): Promise<void> {
    requireWhole(caller, environment);
    return this.shadows.endEnvironment(environment, caller.name);
  }
}
