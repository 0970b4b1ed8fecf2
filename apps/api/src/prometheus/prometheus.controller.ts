import { Controller, Get, Res } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { prometheusContentType } from 'prom-client';
import { z } from 'zod';
import { Access, Caller } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Exposition } from './exposition';

@Controller()
@Access('viewer')
export class PrometheusController {
  constructor(private readonly exposition: Exposition) {}

  @Get('metrics')
  @ApiProduces('text/plain')
  @Responds(z.string(), "This replica's metrics for Prometheus, within the credential's scope")
  async metrics(
    @Caller() caller: Principal,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const text = await this.exposition.text(caller);
    reply.type(prometheusContentType);
    return text;
  }
}
