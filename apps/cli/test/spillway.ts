import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startServer, type ServerOptions } from '@spillway/api';
import { preparedDataDir, tempDir } from '@spillway/testbed';
import { vi } from 'vitest';
import { run } from '../src/run';

export const ADMIN_TOKEN = 'an-admin-token-of-thirty-two-characters';

/** A server in this process, and a way to call it as an admin. */
export async function serve(options: ServerOptions = {}) {
  const dataDir = options.databaseUrl ? undefined : (options.dataDir ?? (await preparedDataDir()));
  const defaults = { port: 0, env: {}, logLevel: 'silent', adminToken: ADMIN_TOKEN } as const;
  const server = await startServer({ ...defaults, dataDir, ...options });
  const call = (
    method: string,
    path: string,
    body?: object,
    headers: object = { authorization: `Bearer ${ADMIN_TOKEN}` },
  ) =>
    fetch(`${server.url}/api/v1${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
    });
  const env = { SPILLWAY_URL: server.url, SPILLWAY_TOKEN: ADMIN_TOKEN };
  return { ...server, dataDir, call, env };
}

/** Runs the command in this process, which is a second faster than starting one. */
export async function spillway(line: string, env: Record<string, string> = {}) {
  const printed = { out: '', err: '' };
  const spies = [
    vi.spyOn(console, 'log').mockImplementation((text) => (printed.out += `${text}\n`)),
    vi.spyOn(console, 'error').mockImplementation((text) => (printed.err += `${text}\n`)),
  ];
  for (const [name, value] of Object.entries({ SPILLWAY_URL: '', SPILLWAY_TOKEN: '', ...env })) {
    vi.stubEnv(name, value);
  }
  try {
    return { code: await run(line.split(' ')), ...printed };
  } finally {
    for (const spy of spies) spy.mockRestore();
    vi.unstubAllEnvs();
  }
}

export function folderWith(files: Record<string, string | Buffer>): string {
  const folder = tempDir();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
