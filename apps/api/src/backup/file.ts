// A backup is gzipped lines of JSON: a header; for each table its name and columns, and then lists
// of rows whose values are in Postgres's own text form; and an end mark that counts the rows.
import type { FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { BackupSummary } from '@spillway/contracts';
import { z } from 'zod';

export const FORMAT = { format: 'spillway-backup', version: 1 } as const;

const MAX_LINE_MB = 64;
const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;
const UTF8 = new TextDecoder();

/** The file, or the database, cannot be used. Nothing has changed when this is thrown. */
export class BackupError extends Error {}

const headerSchema = z.object({
  format: z.literal(FORMAT.format),
  version: z.int(),
  atMs: z.int().min(0).max(8e15),
  migrations: z.array(z.string()),
});
const markSchema = z.union([
  z.strictObject({ table: z.string(), columns: z.array(z.string()).min(1) }),
  z.strictObject({ end: z.record(z.string(), z.number()) }),
]);

export type Part =
  | { header: z.infer<typeof headerSchema> }
  | { table: string; columns: string[] }
  /** JSON: a list of rows of the last table. */
  | { rows: string }
  | { summary: BackupSummary };

const notABackup = (): BackupError => new BackupError('This is not a Spillway backup.');
const damaged = (why: string): BackupError => new BackupError(`The backup is damaged: ${why}.`);
const cutOff = (): BackupError => new BackupError('The backup is cut off: its end is missing.');

/** A stream of the handle would close it, and a restore reads it twice. */
async function* bytesOf(file: FileHandle): AsyncGenerator<Buffer> {
  for (let position = 0; ;) {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(CHUNK_BYTES), position });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

async function* linesOf(file: FileHandle): AsyncGenerator<string> {
  let pieces: Buffer[] = [];
  let length = 0;
  let begun = false;
  try {
    for await (let chunk of pipeline(bytesOf(file), createGunzip(), () => {})) {
      begun = true;
      for (let end; (end = chunk.indexOf(NEWLINE)) >= 0; chunk = chunk.subarray(end + 1)) {
        const line = UTF8.decode(Buffer.concat([...pieces, chunk.subarray(0, end)]));
        if (line.trim()) yield line;
        [pieces, length] = [[], 0];
      }
      pieces.push(chunk);
      length += chunk.length;
      if (length > MAX_LINE_MB * 2 ** 20) throw damaged(`a line is past ${MAX_LINE_MB} MB`);
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_')) throw error;
    if (code === 'Z_BUF_ERROR') throw cutOff();
    if (begun || !message.includes('header')) throw damaged(message);
    throw new BackupError(
      'This is not a Spillway backup, or one that was unpacked: gzip it again.',
    );
  }
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function readHeader(line: string): z.infer<typeof headerSchema> {
  const value = parse(line);
  const { version } =
    headerSchema.pick({ format: true, version: true }).safeParse(value).data ?? {};
  if (version !== undefined && version > FORMAT.version) {
    throw new BackupError(`The backup is from a newer Spillway: its format is version ${version}.`);
  }
  const header = headerSchema.safeParse(value).data;
  if (!header) throw notABackup();
  return header;
}

/** The parts of a backup in order. The summary comes last, and only if the file is whole. */
export async function* readBackup(file: FileHandle): AsyncGenerator<Part> {
  const tables = new Map<string, number>();
  let header, current, counted;
  for await (const line of linesOf(file)) {
    if (!header) {
      yield { header: (header = readHeader(line)) };
      continue;
    }
    if (counted) throw damaged('it goes on after its end');
    const value = parse(line);
    if (current && Array.isArray(value)) {
      const { table, columns } = current;
      if (!value.every((row) => Array.isArray(row) && row.length === columns.length)) {
        throw damaged(`a row of ${table} does not fit its columns`);
      }
      tables.set(table, tables.get(table)! + value.length);
      yield { rows: line };
      continue;
    }
    const mark = markSchema.safeParse(value).data;
    if (!mark) throw damaged('a line cannot be read');
    if ('end' in mark) counted = mark.end;
    else {
      tables.set(mark.table, 0);
      yield (current = mark);
    }
  }
  if (!header) throw notABackup();
  if (!counted) throw cutOff();
  const short = Object.entries(counted).find(([table, rows]) => tables.get(table) !== rows);
  if (short) throw damaged(`${short[0]} does not have its ${short[1]} rows`);
  yield { summary: { atMs: header.atMs, tables: Object.fromEntries(tables) } };
}
