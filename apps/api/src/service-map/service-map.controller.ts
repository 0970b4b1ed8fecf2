import { Controller, Get, Param } from '@nestjs/common';
import { serviceMapSchema, type ServiceMap } from '@spillway/contracts';
import { Access, Caller } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { ServiceMaps } from './service-maps';

@Controller()
@Access('viewer')
export class ServiceMapController {
  constructor(private readonly maps: ServiceMaps) {}

  @Get('api/v1/environments/:environment/map')
  @Responds(serviceMapSchema, 'Who calls what, with latency and breaker state')
  map(@Param('environment') environment: string, @Caller() caller: Principal): Promise<ServiceMap> {
    return this.maps.of(environment, caller);
  }
}
