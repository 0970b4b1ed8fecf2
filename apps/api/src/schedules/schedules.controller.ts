import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { addScheduleSchema, nameSchema, removeScheduleSchema } from '@spillway/contracts';
import { savedServiceSchema, serviceSchedulesSchema } from '@spillway/contracts';
import type { AddSchedule, RemoveSchedule, SavedService } from '@spillway/contracts';
import type { ServiceSchedules } from '@spillway/contracts';
import { Access, Caller } from '../auth/access';
import { covers, servicesToChange, type Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Schedules } from './schedules';

@Controller('api/v1/environments/:environment/schedules')
export class SchedulesController {
  constructor(private readonly schedules: Schedules) {}

  @Get()
  @Access('viewer')
  @Responds(serviceSchedulesSchema.array(), "The schedules of an environment's services")
  list(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
  ): Promise<ServiceSchedules[]> {
    return this.schedules.list((ref) => ref.environment === environment && covers(caller, ref));
  }

  @Post()
  @Access('operator')
  @Responds(savedServiceSchema.array(), 'Add a schedule to many services, all or none', 200)
  add(
    @Param('environment') environment: string,
    @Caller() caller: Principal,
    @Body({ schema: addScheduleSchema }) { services, reason, schedule }: AddSchedule,
  ): Promise<SavedService[]> {
    const refs = servicesToChange(caller, environment, services);
    return this.schedules.add(refs, { author: caller.name, reason }, schedule);
  }

  @Post(':name/remove')
  @Access('operator')
  @Responds(savedServiceSchema.array(), 'Remove a schedule from many services, all or none', 200)
  remove(
    @Param('environment') environment: string,
    @Param('name', { schema: nameSchema }) name: string,
    @Caller() caller: Principal,
    @Body({ schema: removeScheduleSchema }) { services, reason }: RemoveSchedule,
  ): Promise<SavedService[]> {
    const refs = servicesToChange(caller, environment, services);
    return this.schedules.remove(refs, { author: caller.name, reason }, name);
  }
}
