import { Controller, Post } from '@nestjs/common';
import {
  checkAnswerSchema,
  checkRequestSchema,
  featuresAnswerSchema,
  featuresRequestSchema,
} from '@spillway/contracts';
import type { CallOptions } from '@spillway/engine';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { SERVICE_PATH } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { canonicalAttributes, featuresOf } from './answers';
import { Deciders } from './deciders';
import { HTTP_DOOR } from './http-door';
import { bodyOf, JsonBody, serviceOf } from './lean-input';
import { Lean } from './lean-route';

const compiledCheckSchema = z.compile(checkRequestSchema);
const NO_RULES = { allowed: true, retryAfterMs: 0 };

/** Lets a call leave its queue when the caller hangs up. Only a call that queues reads `signal`. */
class UntilHangUp implements CallOptions {
  private abort: AbortController | undefined;

  constructor(
    readonly cost: number | undefined,
    private readonly reply: FastifyReply,
  ) {}

  get signal(): AbortSignal {
    if (!this.abort) {
      const abort = (this.abort = new AbortController());
      if (this.reply.raw.destroyed) abort.abort();
      else this.reply.raw.once('close', () => abort.abort());
    }
    return this.abort.signal;
  }
}

@Controller(SERVICE_PATH)
export class ChecksController {
  constructor(private readonly deciders: Deciders) {}

  @Post('check')
  @Lean()
  @JsonBody(checkRequestSchema)
  @Responds(checkAnswerSchema, 'Decide one request. A refusal is also answered with 200', 200)
  async check(caller: Principal, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const ref = serviceOf(caller, request);
    const { resource, attributes, cost } = bodyOf(request, compiledCheckSchema);
    const decider = await this.deciders.find(ref, HTTP_DOOR);
    const options = new UntilHangUp(cost ?? undefined, reply);
    const decision = decider?.engine.check(resource, canonicalAttributes(attributes), options);
    reply.send((await decision) ?? NO_RULES);
  }

  @Post('features')
  @Lean()
  @JsonBody(featuresRequestSchema)
  @Responds(featuresAnswerSchema, 'Every feature, as it holds for a request', 200)
  async features(caller: Principal, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const ref = serviceOf(caller, request);
    const { attributes } = bodyOf(request, featuresRequestSchema);
    const decider = await this.deciders.find(ref, HTTP_DOOR);
    reply.send(featuresOf(decider, canonicalAttributes(attributes)));
  }
}
