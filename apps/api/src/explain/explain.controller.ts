import { Body, Controller, Post } from '@nestjs/common';
import { explainRequestSchema, explanationSchema } from '@spillway/contracts';
import type { ExplainRequest, Explanation, ServiceRef } from '@spillway/contracts';
import { Access, SERVICE_PATH, Target } from '../auth/access';
import { Responds } from '../http/responds';
import { Explainer } from './explainer';

@Controller(SERVICE_PATH)
export class ExplainController {
  constructor(private readonly explainer: Explainer) {}

  @Post('explain')
  @Access('viewer')
  @Responds(explanationSchema, 'What each rule would make of a request, spending nothing', 200)
  explain(
    @Target() ref: ServiceRef,
    @Body({ schema: explainRequestSchema }) request: ExplainRequest,
  ): Promise<Explanation> {
    return this.explainer.explain(ref, request);
  }
}
