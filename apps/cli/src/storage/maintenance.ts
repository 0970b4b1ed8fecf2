import { hostname } from 'node:os';
import { Maintenance } from '@spillway/api';
import { print, printJson, tell } from '../output';
import { setting } from '../rest';

export interface PlaceOptions {
  dataDir?: string;
  database?: boolean;
  json?: boolean;
}

/** DATABASE_URL counts only when asked for: in a developer's shell it may be another program's. */
export function maintenanceOf({ dataDir, database }: PlaceOptions): Maintenance {
  const actor = `command line on ${hostname()}`;
  if (dataDir) return new Maintenance({ dataDir }, actor);
  if (!database) throw new Error('say where the data is, with --data-dir DIR or --database');
  return new Maintenance({ databaseUrl: setting('DATABASE_URL', "the server's Postgres") }, actor);
}

export async function resetPassword(name: string, options: PlaceOptions): Promise<void> {
  const username = name.trim().toLowerCase();
  const password = await maintenanceOf(options).resetPassword(username);
  if (options.json) return printJson({ username, password });
  print(password);
  tell(`That is the new password of ${username}, who is signed out everywhere.`);
}
