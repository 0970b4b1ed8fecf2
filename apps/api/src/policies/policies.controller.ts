import {
  Body,
  Controller,
  Delete,
  Get,
  Headers,
  Param,
  Post,
  Put,
  Query,
  Res,
} from '@nestjs/common';
import {
  nameSchema,
  pageQuerySchema,
  policyShapeSchema,
  revisionPageSchema,
  revisionSchema,
  ruleShapeSchema,
  saveResultSchema,
} from '@spillway/contracts';
import type { PageQuery, Policy, Revision, RevisionPage } from '@spillway/contracts';
import type { SaveResult, ServiceRef } from '@spillway/contracts';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Access, SERVICE_PATH, Target } from '../auth/access';
import { TextBody } from '../http/bodies';
import { ProblemException } from '../http/problem';
import { Responds } from '../http/responds';
import { ServiceStore } from '../services/service-store';
import { EditOf, Saves } from './edit';
import { etag } from './if-match';
import { Policies, type Edit } from './policies';
import { PolicyText } from './policy-text';
import { Revisions } from './revisions';

const revisionNumberSchema = z.coerce.number('must be a revision number').pipe(z.int32().min(0));

@Controller(SERVICE_PATH)
export class PoliciesController {
  constructor(
    private readonly policies: Policies,
    private readonly revisions: Revisions,
    private readonly services: ServiceStore,
    private readonly text: PolicyText,
  ) {}

  @Get('policy')
  @Access('viewer')
  @Responds(policyShapeSchema, 'The policy, as JSON or application/yaml; ETag is its revision')
  async read(
    @Target() ref: ServiceRef,
    @Headers() { accept = '' }: { accept?: string },
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Policy | string> {
    const state = await this.services.read(ref);
    if (!state?.policy) {
      throw new ProblemException(404, `No policy is saved for ${ref.service}.`, { etag: etag(0) });
    }
    reply.header('etag', etag(state.revision));
    if (!/yaml/i.test(accept)) return state.policy;
    const yaml = await this.text.run('jsonToYaml', JSON.stringify(state.policy));
    reply.type('application/yaml; charset=utf-8');
    return yaml;
  }

  @Put('policy')
  @Access('operator')
  @TextBody(policyShapeSchema)
  @Saves()
  @Responds(saveResultSchema, 'Replace the policy')
  async replace(@EditOf() edit: Edit, @Body() text: string = ''): Promise<SaveResult> {
    return this.policies.replace(edit, await this.text.run('parsePolicy', text, edit.ref.service));
  }

  @Put('rules/:name')
  @Access('operator')
  @TextBody(ruleShapeSchema)
  @Saves()
  @Responds(saveResultSchema, 'Add or replace one rule')
  async putRule(
    @EditOf() edit: Edit,
    @Param('name', { schema: nameSchema }) name: string,
    @Body() text: string = '',
  ): Promise<SaveResult> {
    const rule = await this.text.run('parseRule', text, edit.ref.service, name);
    return this.policies.putRule(edit, rule);
  }

  @Delete('rules/:name')
  @Access('operator')
  @Saves()
  @Responds(saveResultSchema, 'Remove one rule')
  deleteRule(
    @EditOf() edit: Edit,
    @Param('name', { schema: nameSchema }) name: string,
  ): Promise<SaveResult> {
    return this.policies.deleteRule(edit, name);
  }

  @Get('revisions')
  @Access('viewer')
  @Responds(revisionPageSchema, 'The revisions of the policy, newest first')
  history(
    @Target() ref: ServiceRef,
    @Query({ schema: pageQuerySchema }) page: PageQuery,
  ): Promise<RevisionPage> {
    return this.revisions.list(ref, page);
  }

  @Get('revisions/:revision')
  @Access('viewer')
  @Responds(revisionSchema, 'One revision, and what it changed')
  revision(
    @Target() ref: ServiceRef,
    @Param('revision', { schema: revisionNumberSchema }) revision: number,
  ): Promise<Revision> {
    return this.revisions.read(ref, revision);
  }

  @Post('revisions/:revision/restore')
  @Access('operator')
  @Saves()
  @Responds(saveResultSchema, 'Save an old policy as a new revision', 200)
  restore(
    @EditOf() edit: Edit,
    @Param('revision', { schema: revisionNumberSchema }) revision: number,
  ): Promise<SaveResult> {
    return this.policies.restore(edit, revision);
  }
}
