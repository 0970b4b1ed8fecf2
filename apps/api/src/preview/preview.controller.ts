import { Body, Controller, Post, Res } from '@nestjs/common';
import { previewRequestSchema, previewSchema } from '@spillway/contracts';
import type { Preview, PreviewRequest, ServiceRef } from '@spillway/contracts';
import type { FastifyReply } from 'fastify';
import { Access, SERVICE_PATH, Target } from '../auth/access';
import { Responds } from '../http/responds';
import { Previews } from './previews';

@Controller(SERVICE_PATH)
export class PreviewController {
  constructor(private readonly previews: Previews) {}

  @Post('preview')
  @Access('viewer')
  @Responds(previewSchema, 'What a rate rule would have refused of recent traffic', 200)
  preview(
    @Target() ref: ServiceRef,
    @Body({ schema: previewRequestSchema }) request: PreviewRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Preview> {
    const left = new AbortController();
    reply.raw.once('close', () => left.abort());
    return this.previews.preview(ref, request, left.signal);
  }
}
