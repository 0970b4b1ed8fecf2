import { randomUUID } from 'node:crypto';
import { existsSync, openAsBlob } from 'node:fs';
import { open, rename, rm, stat, type FileHandle } from 'node:fs/promises';
import { NotEmptyError, verifyBackup } from '@spillway/api';
import { BACKUP_TYPE, backupSummarySchema, type BackupSummary } from '@spillway/contracts';
import { EXIT, ExitError } from '../exit-error';
import { cannot } from '../files/read';
import { counted, print, printJson, timeOf } from '../output';
import { bodyOf, notSpillway, send, unavailable } from '../rest';
import { maintenanceOf, type PlaceOptions } from './maintenance';

export interface BackupOptions extends PlaceOptions {
  force?: boolean;
}

const TRANSFER_MS = 3_600_000;

const isDirect = ({ dataDir, database }: PlaceOptions): boolean => Boolean(dataDir ?? database);

function contentsOf({ tables }: BackupSummary): string {
  const rows = Object.values(tables).reduce((total, count) => total + count, 0);
  const parts = ['service', 'revision', 'user', 'token'].map((noun) =>
    counted(tables[`${noun}s`] ?? 0, noun),
  );
  return `${parts.join(', ')}; ${counted(rows, 'row')} in all`;
}

async function download(file: FileHandle): Promise<void> {
  const response = await send('/backup', { method: 'POST', timeoutMs: TRANSFER_MS });
  if (response.headers.get('content-type') !== BACKUP_TYPE) throw notSpillway(response);
  try {
    for await (const chunk of response.body!) await file.appendFile(chunk);
  } catch (error) {
    throw error instanceof TypeError ? unavailable('stopped sending the backup') : error;
  }
}

async function upload(path: string, replace: boolean): Promise<BackupSummary> {
  const response = await send(`/restore?replace=${replace}`, {
    method: 'POST',
    headers: { 'content-type': BACKUP_TYPE },
    body: await openAsBlob(path),
    changes: true,
    timeoutMs: TRANSFER_MS,
  });
  return bodyOf(response, backupSummarySchema, true);
}

/** The file gets its name only once it has been read back whole, so a failure spoils no older one. */
export async function backup(path: string, options: BackupOptions): Promise<void> {
  if (existsSync(path) && !(await stat(path)).isFile()) throw new Error(`${path} is not a file`);
  if (existsSync(path) && !options.force) {
    throw new ExitError(`${path} exists; add --force to replace it`, EXIT.conflict);
  }
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  const file = await open(partial, 'wx+', 0o600).catch(cannot('write', path));
  try {
    await (isDirect(options) ? maintenanceOf(options).backup(file) : download(file));
    await file.sync();
    const summary = await verifyBackup(file);
    await rename(partial, path);
    if (options.json) printJson({ file: path, ...summary });
    else print(`Wrote ${path}: ${contentsOf(summary)}.`);
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
}

export async function restore(path: string, options: BackupOptions): Promise<void> {
  const { force = false, json } = options;
  if (!(await stat(path).catch(cannot('read', path))).isFile()) {
    throw new Error(`${path} is not a file`);
  }
  const file = await open(path).catch(cannot('read', path));
  try {
    const summary = isDirect(options)
      ? await maintenanceOf(options).restore(file, force)
      : await upload(path, force);
    if (json) return printJson({ file: path, ...summary });
    print(`Restored the backup of ${timeOf(summary.atMs)}: ${contentsOf(summary)}.`);
    print('Users and tokens are now those of the backup, and everyone must sign in again.');
  } catch (error) {
    const conflict = error instanceof ExitError && error.exitCode === EXIT.conflict;
    if (!conflict && !(error instanceof NotEmptyError)) throw error;
    throw new ExitError(`${error.message} Add --force to throw it away.`, EXIT.conflict);
  } finally {
    await file.close();
  }
}
