import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { drillReportSchema, drillSchema, nameSchema, startDrillSchema } from '@spillway/contracts';
import type { Drill, DrillReport, ServiceRef, StartDrill } from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Drills } from './drills';

const Id = (): ParameterDecorator => Param('id', { schema: nameSchema });

@Controller(`${SERVICE_PATH}/drills`)
export class DrillsController {
  constructor(private readonly drills: Drills) {}

  @Get()
  @Access('viewer')
  @Responds(drillSchema.array(), "A service's last 100 drills, newest first")
  list(@Target() ref: ServiceRef): Promise<Drill[]> {
    return this.drills.list(ref);
  }

  @Post()
  @Access('operator')
  @Responds(drillReportSchema, 'Start a drill, if its condition is seen to hold', 201)
  start(
    @Target() ref: ServiceRef,
    @Caller() caller: Principal,
    @Body({ schema: startDrillSchema }) plan: StartDrill,
  ): Promise<DrillReport> {
    return this.drills.start(ref, caller.name, plan);
  }

  @Get(':id')
  @Access('viewer')
  @Responds(drillReportSchema, "A drill's report, as far as it is written")
  read(@Target() ref: ServiceRef, @Id() id: string): Promise<DrillReport> {
    return this.drills.read(ref, id);
  }

  @Post(':id/stop')
  @Access('operator')
  @Responds(null, 'Stop a drill')
  stop(@Target() ref: ServiceRef, @Caller() caller: Principal, @Id() id: string): Promise<void> {
    return this.drills.stop(ref, caller.name, id);
  }
}
