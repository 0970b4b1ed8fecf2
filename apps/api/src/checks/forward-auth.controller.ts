import { Controller, Get } from '@nestjs/common';
import { ApiHeader, ApiQuery } from '@nestjs/swagger';
import { validateWith } from '@spillway/contracts';
import { normalizePath } from '@spillway/engine';
import {
  DEFAULT_PROBES,
  refusalOf,
  setRateLimitHeaders,
  setRetryAfter,
  verbOf,
} from '@spillway/sdk/internal';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { SERVICE_PATH } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Deciders } from './deciders';
import { ForwardedRequest } from './forwarded-request';
import { HTTP_DOOR } from './http-door';
import { serviceOf } from './lean-input';
import { Lean } from './lean-route';

const PROBES = new Set(DEFAULT_PROBES);

const querySchema = z.strictObject({
  refusal: z.literal('403', 'must be 403, or left out').optional(),
  hops: z.coerce.number().int().min(1).max(10).default(1),
});

@Controller(SERVICE_PATH)
export class ForwardAuthController {
  constructor(private readonly deciders: Deciders) {}

  @Get('forward-auth')
  @Lean()
  @ApiHeader({ name: 'X-Forwarded-Method', required: true })
  @ApiHeader({ name: 'X-Forwarded-Uri', required: true })
  @ApiHeader({ name: 'X-Forwarded-For' })
  @ApiQuery({ name: 'refusal', required: false, enum: ['403'], description: 'For nginx.' })
  @ApiQuery({ name: 'hops', required: false, type: 'integer' })
  @Responds(null, "Decide a proxy's request. A refusal is 429, 403 or 503")
  async decide(caller: Principal, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const ref = serviceOf(caller, request);
    const query = validateWith(querySchema, request.query);
    const source = new ForwardedRequest(request.headers, query.hops);
    const decider = await this.deciders.find(ref, HTTP_DOOR);
    if (!decider) return void reply.status(204).send();

    const path = normalizePath(source.target);
    const { resource } = decider.extra.nameOf(verbOf(source.method), path);
    const options = { source, probe: PROBES.has(path), atOnce: true };
    const { decision } = await decider.engine.checkProxied(resource, undefined, options);
    setRateLimitHeaders(reply.raw, decision);
    if (decision.allowed) return void reply.status(204).send();

    const { status, problem } = refusalOf(decision);
    setRetryAfter(reply.raw, decision);
    // nginx passes on no refusal but 401 and 403, so it reads the true status from a header.
    if (query.refusal) reply.status(403).header('x-spillway-status', status).send();
    else reply.status(status).type('application/problem+json').send(problem);
  }
}
