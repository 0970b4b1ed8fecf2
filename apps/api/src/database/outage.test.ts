import { freePort, startPostgres, startProxy } from '@spillway/testbed';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { servicePath, startTestServer } from '../../test/server';
import { Audit } from '../audit/audit';
import { Database } from './database';
import { isDatabaseOutage } from './outage';

const POLICY = `${servicePath('orders')}/policy`;
let postgres, proxy, api;

beforeAll(async () => {
  postgres = await startPostgres();
  proxy = await startProxy(postgres.port);
  api = await startTestServer({
    databaseUrl: postgres.url.replace(`:${postgres.port}`, `:${proxy.port}`),
    intervalsMs: { queryTimeout: 2_500 },
  });
  await api.call('PUT', POLICY, { body: {} });
});
afterAll(async () => {
  await api.close();
  await Promise.all([proxy.close(), postgres.close()]);
});

const statusOf = async (method, path, options?) => (await api.call(method, path, options)).status;
const recovery = () => expect.poll(() => statusOf('GET', POLICY)).toBe(200);

test.each([
  ['stops', () => postgres.stop(), () => postgres.start()],
  ['hangs', () => proxy.stall(), () => proxy.heal()],
])(
  'when Postgres %s, calls get 503 and known tokens work, until it is back',
  async (_, fail, heal) => {
    const seen = await api.createToken({ name: 'seen', role: 'sdk' });
    const unseen = await api.createToken({ name: 'unseen', role: 'sdk' });
    await api.call('GET', '/api/v1/session', seen);
    await fail();
    const statuses = await Promise.all([
      statusOf('GET', POLICY),
      statusOf('PUT', POLICY, { body: { rules: [] } }),
      statusOf('GET', '/api/v1/tokens'),
      statusOf('GET', '/readyz'),
      statusOf('GET', '/api/v1/session', unseen),
    ]);
    expect(statuses).toEqual([503, 503, 503, 503, 503]);
    expect(await statusOf('GET', '/healthz')).toBe(200);
    expect(await statusOf('GET', '/api/v1/session', seen)).toBe(200);
    await heal();
    await recovery();
    expect(await statusOf('GET', '/api/v1/session', unseen)).toBe(200);
  },
);

test('a known token stops working once the outage has outlasted the grace', async () => {
  const seen = await api.createToken({ name: 'seen', role: 'sdk' });
  await api.call('GET', '/api/v1/session', seen);
  proxy.cut();
  await api.call('GET', '/readyz');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 16 * 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await statusOf('GET', '/api/v1/session', seen)).toBe(503);
  proxy.heal();
  await recovery();
});

test('a save cut off midway is not acknowledged, and leaves nothing behind', async () => {
  const audit = api.get(Audit);
  vi.spyOn(audit, 'record').mockImplementationOnce((...args) => {
    proxy.stall();
    return Audit.prototype.record.apply(audit, args);
  });
  expect(await statusOf('PUT', POLICY, { body: { rules: [] } })).toBe(503);
  proxy.heal();
  await recovery();
  expect((await api.call('GET', POLICY)).body).toEqual({});
  expect((await api.call('PUT', POLICY, { body: { version: 1 } })).body.revision).toBe(2);
});

test('a slow query is cancelled, and a faulty one is no outage', async () => {
  const database = api.get(Database);
  expect(await database.$executeRaw`SELECT pg_sleep(30)`.catch(isDatabaseOutage)).toBe(true);
  expect(await database.$executeRaw`SELECT 1 / 0`.catch(isDatabaseOutage)).toBe(false);
});

test('a start without Postgres says why, and keeps the password to itself', async () => {
  const databaseUrl = `postgres://user:hunter2@127.0.0.1:${await freePort()}/db`;
  const { message } = await startTestServer({ databaseUrl }).catch((error) => error);
  expect(message).toMatch(/^Cannot prepare the database: .*ECONNREFUSED/);
  expect(message).not.toContain('hunter2');
});
