import { z } from 'zod';

/** Of the file that POST /api/v1/backup answers and POST /api/v1/restore takes. */
export const BACKUP_TYPE = 'application/gzip';

export const restoreQuerySchema = z.object({
  /** Without it, a database that holds data is left alone, and the answer is 409. */
  replace: z.stringbool().default(false),
});

export const backupSummarySchema = z.object({
  /** When the backup was taken. */
  atMs: z.number(),
  /** Rows, by table. */
  tables: z.record(z.string(), z.number()),
});
export type BackupSummary = z.infer<typeof backupSummarySchema>;
