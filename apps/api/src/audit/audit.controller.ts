import { Controller, Get, Query } from '@nestjs/common';
import { auditPageSchema, auditQuerySchema } from '@spillway/contracts';
import type { AuditPage, AuditQuery } from '@spillway/contracts';
import { Access, Caller } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Responds } from '../http/responds';
import { Audit } from './audit';

@Controller('api/v1/audit')
export class AuditController {
  constructor(private readonly audit: Audit) {}

  @Get()
  @Access('viewer')
  @Responds(auditPageSchema, 'The audit log, newest first')
  list(
    @Caller() caller: Principal,
    @Query({ schema: auditQuerySchema }) query: AuditQuery,
  ): Promise<AuditPage> {
    return this.audit.list(caller, query);
  }
}
