import { Body, Controller, Post } from '@nestjs/common';
import { refusalPageSchema, refusalSearchSchema } from '@spillway/contracts';
import type { RefusalPage, RefusalSearch, ServiceRef } from '@spillway/contracts';
import { Access, SERVICE_PATH, Target } from '../auth/access';
import { Responds } from '../http/responds';
import { RefusalLog } from './refusal-log';

@Controller(`${SERVICE_PATH}/refusals`)
export class RefusalsController {
  constructor(private readonly log: RefusalLog) {}

  @Post('search')
  @Access('viewer')
  @Responds(refusalPageSchema, 'Refusals of the last seven days, by key, rule and time', 200)
  search(
    @Target() ref: ServiceRef,
    @Body({ schema: refusalSearchSchema }) search: RefusalSearch,
  ): Promise<RefusalPage> {
    return this.log.search(ref, search);
  }
}
