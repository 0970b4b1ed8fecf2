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
  fieldIssue,
  nameSchema,
  pageQuerySchema,
  parsePolicy,
  parseText,
  PolicyError,
  policyShapeSchema,
  revisionPageSchema,
  revisionSchema,
  ruleShapeSchema,
  saveResultSchema,
  toYaml,
  validateRule,
} from '@spillway/contracts';
import type { PageQuery, Policy, Revision, RevisionPage, Rule } from '@spillway/contracts';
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
import { Revisions } from './revisions';

const revisionNumberSchema = z.coerce.number('must be a revision number').pipe(z.int32().min(0));

/** The body may leave out the name, which the path gives. */
function parseNamedRule(text: string, name: string, forService: string): Rule {
  return parseText(text, (value) => {
    const named = typeof value === 'object' && !Array.isArray(value) ? { name, ...value } : value;
    const rule = validateRule(named, { forService });
    if (rule.name === name) return rule;
    throw new PolicyError([fieldIssue(['name'], `is "${rule.name}", but the path says "${name}"`)]);
  });
}

@Controller(SERVICE_PATH)
export class PoliciesController {
  constructor(
    private readonly policies: Policies,
    private readonly revisions: Revisions,
    private readonly services: ServiceStore,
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
    reply.type('application/yaml; charset=utf-8');
    return toYaml(state.policy);
  }

  @Put('policy')
  @Access('operator')
  @TextBody(policyShapeSchema)
  @Saves()
  @Responds(saveResultSchema, 'Replace the policy')
  replace(@EditOf() edit: Edit, @Body() text: string = ''): Promise<SaveResult> {
    return this.policies.replace(edit, parsePolicy(text, { forService: edit.ref.service }));
  }

  @Put('rules/:name')
  @Access('operator')
  @TextBody(ruleShapeSchema)
  @Saves()
  @Responds(saveResultSchema, 'Add or replace one rule')
  putRule(
    @EditOf() edit: Edit,
    @Param('name', { schema: nameSchema }) name: string,
    @Body() text: string = '',
  ): Promise<SaveResult> {
    return this.policies.putRule(edit, parseNamedRule(text, name, edit.ref.service));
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
