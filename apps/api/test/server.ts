import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { startServer, type ServerOptions } from '../src';
import { preparedDataDir } from '@spillway/testbed';

export interface CallOptions {
  /** An object is sent as JSON, and text as it is. */
  body?: unknown;
  /** Defaults to the admin token; null sends none. */
  token?: string | null;
  headers?: Record<string, string>;
}

export type TestServer = Awaited<ReturnType<typeof startTestServer>>;

export const servicePath = (service: string, environment = 'default') =>
  `/api/v1/environments/${environment}/services/${service}`;

/** A silent server in this process, on a free port and, unless told otherwise, its own database. */
export async function startTestServer(options: ServerOptions = {}) {
  const adminToken = options.adminToken ?? randomBytes(24).toString('hex');
  const ownDir = options.databaseUrl || options.dataDir ? undefined : await preparedDataDir();
  const defaults = { port: 0, env: {}, logLevel: 'silent', dataDir: ownDir } as const;
  const server = await startServer({ ...defaults, ...options, adminToken });

  async function call(method: string, path: string, options: CallOptions = {}) {
    const { body, token = adminToken, headers } = options;
    const isRaw = typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(server.url + path, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
    });
    const text = await response.text();
    const isJson = text && response.headers.get('content-type')?.includes('json');
    const { status, headers: answered } = response;
    return { status, headers: answered, body: isJson ? JSON.parse(text) : text };
  }

  async function close() {
    await server.close();
    if (ownDir) await rm(ownDir, { recursive: true, force: true });
  }

  return { ...server, adminToken, call, close };
}
