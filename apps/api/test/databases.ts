import { startPostgres } from '@spillway/testbed';
import { afterAll, beforeAll } from 'vitest';
import type { ServerOptions } from '../src';
import { startTestServer, type TestServer } from './server';

export const DATABASES = ['embedded', 'postgres'] as const;

/** One server for the tests of the enclosing block. The object is filled in before they run. */
export function useServer(database: (typeof DATABASES)[number], options: ServerOptions = {}) {
  const api = {} as TestServer;
  beforeAll(async () => {
    const postgres = database === 'postgres' ? await startPostgres() : undefined;
    Object.assign(api, await startTestServer({ ...options, databaseUrl: postgres?.url }));
    return () => postgres?.close();
  });
  afterAll(() => api.close());
  return api;
}
