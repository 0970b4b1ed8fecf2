import { Controller, Get, Param, Post } from '@nestjs/common';
import { revertedTrialSchema, saveResultSchema } from '@spillway/contracts';
import type { RevertedTrial, SaveResult, ServiceRef } from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Trials } from './trials';

/** Any write to a policy starts a trial with `?try=10m`, and DELETE …/live/{id} reverts it. */
@Controller(SERVICE_PATH)
export class TrialsController {
  constructor(private readonly trials: Trials) {}

  @Get('trials/reverted')
  @Access('viewer')
  @Responds(
    revertedTrialSchema.array(),
    'The latest trial if it reverted: a list of one, or of none',
  )
  reverted(@Target() ref: ServiceRef): Promise<RevertedTrial[]> {
    return this.trials.reverted(ref);
  }

  @Post('trials/:id/confirm')
  @Access('operator')
  @Responds(saveResultSchema, 'Save the change that is on trial as a revision', 200)
  confirm(
    @Target() ref: ServiceRef,
    @Caller() caller: Principal,
    @Param('id') id: string,
  ): Promise<SaveResult> {
    return this.trials.confirm(ref, caller.name, id);
  }
}
