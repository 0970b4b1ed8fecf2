import { Controller, Post } from '@nestjs/common';
import { envoyRequestSchema, envoyResponseSchema } from '@spillway/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Principal } from '../../auth/principal';
import { Responds } from '../../http/responds';
import { bodyOf, JsonBody } from '../lean-input';
import { Lean } from '../lean-route';
import { RateLimitService } from './rate-limit-service';

@Controller('json')
export class JsonController {
  constructor(private readonly service: RateLimitService) {}

  @Post()
  @Lean()
  @JsonBody(envoyRequestSchema)
  @Responds(
    envoyResponseSchema,
    "Envoy's rate limit request. Over the limit, the status is 429",
    200,
  )
  async decide(caller: Principal, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const answer = await this.service.shouldRateLimit(caller, bodyOf(request, envoyRequestSchema));
    reply.status(answer.overallCode === 'OK' ? 200 : 429).send(answer);
  }
}
