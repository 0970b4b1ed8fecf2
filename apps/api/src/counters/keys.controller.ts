import { Body, Controller, Param, Post } from '@nestjs/common';
import { keySelectorSchema, keyStatusSchema, nameSchema } from '@spillway/contracts';
import type { KeySelector, KeyStatus, ServiceRef } from '@spillway/contracts';
import { Access, Caller, SERVICE_PATH, Target } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Keys } from './keys';

const schema = keySelectorSchema.default({});

@Controller(`${SERVICE_PATH}/rules/:name/keys`)
export class KeysController {
  constructor(private readonly keys: Keys) {}

  @Post('lookup')
  @Access('viewer')
  @Responds(keyStatusSchema, 'What one key of a fleet-wide rule has left', 200)
  lookup(
    @Target() ref: ServiceRef,
    @Param('name', { schema: nameSchema }) name: string,
    @Body({ schema }) selector: KeySelector,
  ): Promise<KeyStatus> {
    return this.keys.lookup(ref, name, selector);
  }

  @Post('reset')
  @Access('operator')
  @Responds(keyStatusSchema, 'Forget what one key of a fleet-wide rule has spent', 200)
  reset(
    @Target() ref: ServiceRef,
    @Param('name', { schema: nameSchema }) name: string,
    @Body({ schema }) selector: KeySelector,
    @Caller() caller: Principal,
  ): Promise<KeyStatus> {
    return this.keys.reset(ref, name, selector, caller.name);
  }
}
