import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import { createHoldSchema, liveStateSchema } from '@spillway/contracts';
import type { CreateHold, LiveState, ServiceRef } from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { ServiceStore } from '../services/service-store';
import { LiveStates } from './live-states';

@Controller(SERVICE_PATH)
export class LiveController {
  constructor(
    private readonly live: LiveStates,
    private readonly services: ServiceStore,
  ) {}

  @Get('live')
  @Access('viewer')
  @Responds(liveStateSchema.array(), 'The live state in force, oldest first')
  async list(@Target() ref: ServiceRef): Promise<LiveState[]> {
    return (await this.services.read(ref))?.live ?? [];
  }

  @Post('holds')
  @Access('operator')
  @Responds(liveStateSchema, 'Hold a breaker open or closed across the fleet', 201)
  hold(
    @Target() ref: ServiceRef,
    @Caller() caller: Principal,
    @Body({ schema: createHoldSchema }) hold: CreateHold,
  ): Promise<LiveState> {
    return this.live.hold(ref, caller.name, hold);
  }

  @Delete('live/:id')
  @Access('operator')
  @Responds(null, 'End a hold or a degradation')
  release(
    @Target() ref: ServiceRef,
    @Caller() caller: Principal,
    @Param('id') id: string,
  ): Promise<void> {
    return this.live.release(ref, caller.name, id);
  }
}
