import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import {
  degradationSchema,
  degradeManySchema,
  degradeSchema,
  liveStateSchema,
  recoverQuerySchema,
} from '@spillway/contracts';
import type { Degradation, Degrade, DegradeMany, LiveState, ServiceRef } from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import { covers, servicesToChange, type Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Degradations } from './degradations';

const OF_SERVICE = `${SERVICE_PATH}/degradation`;
const OF_ENVIRONMENT = 'api/v1/environments/:environment/degradation';

@Controller()
export class DegradationController {
  constructor(private readonly degradations: Degradations) {}

  @Get(OF_SERVICE)
  @Access('viewer')
  @Responds(degradationSchema, "A service's presets, the active one, and its triggers")
  async read(@Target() ref: ServiceRef): Promise<Degradation> {
    return (await this.degradations.describe([ref]))[0]!;
  }

  @Put(OF_SERVICE)
  @Access('operator')
  @Responds(liveStateSchema, 'Activate a preset')
  degrade(
    @Target() ref: ServiceRef,
    @Caller() caller: Principal,
    @Body({ schema: degradeSchema }) request: Degrade,
  ): Promise<LiveState> {
    return this.degradations.degrade(ref, caller.name, request);
  }

  @Delete(OF_SERVICE)
  @Access('operator')
  @Responds(null, 'Recover to level 0')
  recover(
    @Target() ref: ServiceRef,
    @Caller() caller: Principal,
    @Query({ schema: recoverQuerySchema }) { reason }: { reason?: string },
  ): Promise<void> {
    return this.degradations.recover(ref, caller.name, reason?.trim() || undefined);
  }

  @Get(OF_ENVIRONMENT)
  @Access('viewer')
  @Responds(degradationSchema.array(), "The degradation of an environment's services with presets")
  list(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
  ): Promise<Degradation[]> {
    const refs = this.degradations.withPresets(environment);
    return this.degradations.describe(refs.filter((ref) => covers(caller, ref)));
  }

  @Post(OF_ENVIRONMENT)
  @Access('operator')
  @Responds(degradationSchema.array(), 'Set the level of many services, all or none', 200)
  async setLevel(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
    @Body({ schema: degradeManySchema }) request: DegradeMany,
  ): Promise<Degradation[]> {
    const refs = servicesToChange(caller, environment, request.services);
    await this.degradations.setLevel(refs, caller.name, request);
    return this.degradations.describe(refs);
  }
}
