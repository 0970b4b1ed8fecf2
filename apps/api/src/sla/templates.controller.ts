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
import { ApiHeader } from '@nestjs/swagger';
import {
  movedServiceSchema,
  moveServicesSchema,
  nameSchema,
  saveTemplateSchema,
  slaTemplateSchema,
  templateVersionSchema,
} from '@spillway/contracts';
import type { MovedService, MoveServices, SaveTemplate, SlaTemplate } from '@spillway/contracts';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Access, Caller } from '../auth/access';
import {
  contains,
  EVERYTHING,
  outOfScope,
  servicesToChange,
  type Principal,
} from '../auth/principal';
import { Responds } from '../http/responds';
import { etag } from '../policies/if-match';
import { SLA_PATH } from './sla.controller';
import { Templates } from './templates';

const TEMPLATES_PATH = 'api/v1/sla-templates';

const versionQuerySchema = z.object({
  version: z.coerce.number('must be a version number').pipe(templateVersionSchema).optional(),
});

function tagged(reply: FastifyReply, template: SlaTemplate): SlaTemplate {
  reply.header('etag', etag(template.version));
  return template;
}

@Controller()
export class TemplatesController {
  constructor(private readonly templates: Templates) {}

  @Get(TEMPLATES_PATH)
  @Access('viewer')
  @Responds(slaTemplateSchema.array(), 'The newest version of each SLA template')
  list(): Promise<SlaTemplate[]> {
    return this.templates.list();
  }

  @Get(`${TEMPLATES_PATH}/:name`)
  @Access('viewer')
  @Responds(
    slaTemplateSchema,
    'The newest or an earlier version of a template; ETag is the version',
  )
  async read(
    @Param('name', { schema: nameSchema }) name: string,
    @Query({ schema: versionQuerySchema }) { version }: { version?: number },
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SlaTemplate> {
    return tagged(reply, await this.templates.read(name, version));
  }

  @Put(`${TEMPLATES_PATH}/:name`)
  @Access('operator')
  @ApiHeader({ name: 'If-Match', required: false, description: 'The version that was edited' })
  @Responds(slaTemplateSchema, 'Create a template or its next version. No service moves to it')
  async save(
    @Param('name', { schema: nameSchema }) name: string,
    @Body({ schema: saveTemplateSchema }) edit: SaveTemplate,
    @Caller() caller: Principal,
    @Headers() headers: { 'if-match'?: string },
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SlaTemplate> {
    // New declarations in every environment take the newest version.
    if (!contains(caller, EVERYTHING)) throw outOfScope(caller);
    return tagged(reply, await this.templates.save(name, edit, caller.name, headers['if-match']));
  }

  @Delete(`${TEMPLATES_PATH}/:name`)
  @Access('operator')
  @Responds(null, 'Delete a template that no service uses')
  remove(
    @Param('name', { schema: nameSchema }) name: string,
    @Caller() caller: Principal,
  ): Promise<void> {
    if (!contains(caller, EVERYTHING)) throw outOfScope(caller);
    return this.templates.remove(name, caller.name);
  }

  @Post(`${SLA_PATH}/templates/:name/move`)
  @Access('operator')
  @Responds(movedServiceSchema.array(), 'Move services to a version, all or none', 200)
  move(
    @Param('environment') environment: string,
    @Param('name', { schema: nameSchema }) name: string,
    @Body({ schema: moveServicesSchema }) request: MoveServices,
    @Caller() caller: Principal,
  ): Promise<MovedService[]> {
    const refs = servicesToChange(caller, environment, request.services);
    return this.templates.move(refs, name, request, caller.name);
  }
}
