import { Controller, Get, ServiceUnavailableException, type OnModuleDestroy } from '@nestjs/common';
import { z } from 'zod';
import { Access } from '../auth/access';
import { Database } from '../database/database';
import { Responds } from '../http/responds';

const probeSchema = z.object({ status: z.literal('ok') });
type Probe = z.infer<typeof probeSchema>;

@Controller()
@Access('public')
export class ProbesController implements OnModuleDestroy {
  private closing = false;
  /** Shared by concurrent probes, so that callers without a credential cannot fill the pool. */
  private ping?: Promise<unknown>;

  constructor(private readonly database: Database) {}

  onModuleDestroy(): void {
    this.closing = true;
  }

  @Get('healthz')
  @Responds(probeSchema, 'Whether the process is alive')
  health(): Probe {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Responds(probeSchema, 'Whether this replica can reach its database')
  async ready(): Promise<Probe> {
    if (this.closing) throw new ServiceUnavailableException('The server is shutting down.');
    await (this.ping ??= this.database.$queryRaw`SELECT 1`.finally(() => (this.ping = undefined)));
    return { status: 'ok' };
  }
}
