import { randomUUID } from 'node:crypto';
import { open, unlink, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BadRequestException, ConflictException, Controller, Post } from '@nestjs/common';
import { Query, Req, StreamableFile, UnsupportedMediaTypeException } from '@nestjs/common';
import { BACKUP_TYPE, backupSummarySchema, restoreQuerySchema } from '@spillway/contracts';
import type { BackupSummary } from '@spillway/contracts';
import type { FastifyRequest } from 'fastify';
import { Audit } from '../audit/audit';
import { Access, Caller } from '../auth/access';
import type { Principal } from '../auth/principal';
import { Database } from '../database/database';
import { StreamBody } from '../http/bodies';
import { Responds } from '../http/responds';
import { dump } from './dump';
import { BackupError } from './file';
import { NotEmptyError, restore } from './restore';

const UPLOAD_GB = 1;

/** Stands between the network and a transaction. It has no name, so not even a crash leaves it. */
async function openSpool(): Promise<FileHandle> {
  const path = join(tmpdir(), `spillway-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}

function asProblem(error: unknown): unknown {
  if (error instanceof NotEmptyError) return new ConflictException(error.message);
  return error instanceof BackupError ? new BadRequestException(error.message) : error;
}

@Controller('api/v1')
@Access('unscoped-admin')
export class BackupController {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {}

  @Post('backup')
  @Responds(null, 'Everything in the database, as one gzipped file', 200)
  async backup(@Caller() { name: actor }: Principal): Promise<StreamableFile> {
    const spool = await openSpool();
    try {
      await dump(this.database, spool);
      const entry = { actor, action: 'backup.taken', summary: 'Took a backup' };
      await this.audit.record(this.database, entry);
      const { size: length } = await spool.stat();
      // The stream closes the spool.
      return new StreamableFile(spool.createReadStream({ start: 0 }), {
        type: BACKUP_TYPE,
        length,
      });
    } catch (error) {
      await spool.close();
      throw asProblem(error);
    }
  }

  @Post('restore')
  @StreamBody()
  @Responds(backupSummarySchema, 'Replace everything with a backup', 200)
  async restore(
    @Caller() { name: actor }: Principal,
    @Query({ schema: restoreQuerySchema }) { replace }: { replace: boolean },
    @Req() { headers, raw }: FastifyRequest,
  ): Promise<BackupSummary> {
    if (headers['content-type'] !== BACKUP_TYPE) {
      throw new UnsupportedMediaTypeException(`Send the backup as ${BACKUP_TYPE}.`);
    }
    if (!(Number(headers['content-length']) <= UPLOAD_GB * 2 ** 30)) {
      throw new BadRequestException(
        `An upload needs a Content-Length within the limit of ${UPLOAD_GB} GB. Restore a larger backup with --data-dir or --database.`,
      );
    }
    const spool = await openSpool();
    try {
      for await (const chunk of raw) await spool.appendFile(chunk);
      // This server has counters of its own, which its next start must not meet old ones beside.
      return await restore(this.database, spool, {
        actor,
        replace,
        finish: (tx) => tx.savedCounter.deleteMany(),
      });
    } catch (error) {
      throw asProblem(error);
    } finally {
      await spool.close();
    }
  }
}
