import { once } from 'node:events';
import {
  DASHBOARD_SOCKET_PATH,
  fleetSchema,
  instanceSchema,
  serviceStatusSchema,
  type WatchMessage,
} from '@spillway/contracts';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { connectInstance, hello } from '../../test/instance-socket';
import { admitted, holdClock, ref, report, resource, rule } from '../../test/reports';
import { servicePath, startTestServer } from '../../test/server';
import { Ingest } from '../metrics/ingest';
import { Presence } from '../metrics/presence/presence';
import { Settings } from '../settings/settings';

let api: Awaited<ReturnType<typeof startTestServer>>;
beforeAll(async () => {
  api = await startTestServer();
  await Promise.all([save('orders'), save('search'), save('orders', 'staging')]);
});
afterAll(() => api.close());

function save(service: string, environment = 'default', limit = 1) {
  const rules = [{ name: 'cap', kind: 'rate', limit, per: '1s', scope: 'instance' }];
  return api.call('PUT', `${servicePath(service, environment)}/policy`, { body: { rules } });
}

const tokenFor = async (scope: object) =>
  api.createToken({ name: crypto.randomUUID(), role: 'viewer', ...scope });
const status = async (service: string) =>
  serviceStatusSchema.parse((await api.call('GET', `${servicePath(service)}/status`)).body);

describe('lists', () => {
  test("hold only what is in a credential's scope", async () => {
    const get = async (path: string, token: string) =>
      api.call('GET', `/api/v1/environments${path}`, { token });
    expect((await get('', api.adminToken)).body).toEqual([
      { name: 'default', services: 2, degraded: 0 },
      { name: 'staging', services: 1, degraded: 0 },
    ]);
    const { token } = await tokenFor({ environment: 'default', service: 'search' });
    expect((await get('', token)).body).toEqual([{ name: 'default', services: 1, degraded: 0 }]);
    expect(fleetSchema.parse((await get('/default/services', token)).body).services).toMatchObject([
      { service: 'search', revision: 1, instances: 0, rates: null, lastReportAtMs: null },
    ]);
    expect((await get('/staging/services', token)).status).toBe(403);
    for (const path of ['status', 'instances', 'metrics', 'rules/cap/metrics']) {
      expect((await get(`/default/services/orders/${path}`, token)).status).toBe(403);
    }

    const rules = [{ name: 'calls', kind: 'breaker', failureRate: '50%' }];
    await api.call('PUT', `${servicePath('held')}/policy`, { body: { rules } });
    const body = { rule: 'calls', state: 'open', reason: 'A test' };
    expect((await api.call('POST', `${servicePath('held')}/holds`, { body })).status).toBe(201);
    expect((await get('/default/live', api.adminToken)).body).toMatchObject([
      { service: 'held', live: [{ kind: 'hold' }] },
    ]);
    expect((await get('/default/live', token)).body).toEqual([]);
  });
});

describe('a service', () => {
  test('has rates over the seconds that were reported, and none once they stop', async () => {
    const clock = holdClock();
    await save('rates');
    const traffic = (level: number) => ({
      resources: [
        resource('GET /', { admitted: 10, refused: 4, refusedBy: [['cap', 4]], inFlight: level }),
      ],
      rules: [rule('cap', { passed: 10, refused: 4, keys: level })],
    });
    api.get(Ingest).report(ref('rates'), 'a', report(0, clock.second(2), traffic(9)));
    api.get(Ingest).report(ref('rates'), 'a', report(1, clock.second(), traffic(2)));
    expect(await status('rates')).toMatchObject({
      rates: { admittedPerS: 10, refusedPerS: 4, inFlight: 2 },
      resources: [{ resource: 'GET /', refusedBy: [{ rule: 'cap', perS: 4 }] }],
      rules: [{ rule: 'cap', passedPerS: 10, keys: 2 }],
    });

    clock.advance(3_000);
    expect(await status('rates')).toMatchObject({
      rates: null,
      resources: [{ resource: 'GET /' }],
    });
    const { services } = fleetSchema.parse(
      (await api.call('GET', '/api/v1/environments/default/services')).body,
    );
    const { trend } = services.find(({ service }) => service === 'rates')!;
    expect(trend).toEqual([...Array(18).fill(null), [10, 4], null]);
  });

  test('lists the open breakers first among at most 50 instances', async () => {
    const clock = holdClock();
    for (let i = 0; i < 60; i++) {
      api.get(Presence).joined(ref('breakers'), { ...hello(`i${i}`), type: 'hello', pid: i });
      const state = i === 59 ? ({ state: 'open', cause: 'slow', nextProbeInMs: 500 } as const) : {};
      const breakers = [
        {
          rule: 'pay',
          resource: 'bank',
          state: 'closed' as const,
          held: false,
          opened: 0,
          ...state,
        },
      ];
      api.get(Ingest).report(ref('breakers'), `i${i}`, report(0, clock.second(), { breakers }));
    }
    const [breaker] = (await status('breakers')).breakers;
    expect(breaker).toMatchObject({ open: 1, halfOpen: 0, closed: 59 });
    expect(breaker!.instances).toHaveLength(50);
    expect(breaker!.instances[0]).toMatchObject({
      name: 'test:59',
      cause: 'slow',
      nextProbeAtMs: Date.now() + 500,
    });
  });

  test('shows an instance until it closes, and counts its last report', async () => {
    const instance = await connectInstance(api.url, 'closing', api.adminToken);
    instance.send({ ...hello('one'), labels: { instance: 'pod-1' } });
    const { hash } = (await instance.nth('snapshot')).snapshot;
    instance.send({ type: 'applied', hash, revision: 0, skipped: [] });
    const rules = [rule('cap', { withoutStore: 1 })];
    instance.send({ type: 'report', report: report(0, Date.now(), { rules, cpu: 0.5 }) });
    const listed = async () =>
      instanceSchema
        .array()
        .parse((await api.call('GET', `${servicePath('closing')}/instances`)).body);
    await expect
      .poll(listed)
      .toMatchObject([{ id: 'one', name: 'pod-1', current: true, withoutStore: true, cpu: 0.5 }]);

    instance.send({ type: 'report', report: report(1, Date.now(), admitted(7)) });
    instance.socket.close();
    await expect.poll(listed).toEqual([]);
    const { body } = await api.call('GET', `${servicePath('closing')}/metrics`);
    expect(body.summary.admitted).toBe(7);
  });
});

describe('the watch socket', () => {
  const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
  function watch(query: string, headers: Record<string, string>) {
    const socket = new WebSocket(`${api.url}${DASHBOARD_SOCKET_PATH}?${query}`, { headers });
    const messages: WatchMessage[] = [];
    socket.on('message', (data) => messages.push(JSON.parse(String(data))));
    socket.on('error', () => {});
    onTestFinished(() => socket.terminate());
    const answer = new Promise((resolve) => {
      socket.once('upgrade', (response) => resolve(response.statusCode));
      socket.once('unexpected-response', (_, response) => resolve(response.statusCode));
    });
    return { socket, messages, answer };
  }
  const orders = 'environment=default&service=orders';

  test('refuses a missing, unknown or wrongly scoped credential, and a bad query', async () => {
    expect(await watch(orders, {}).answer).toBe(401);
    expect(await watch(orders, bearer('unknown')).answer).toBe(401);
    for (const scope of [
      { role: 'sdk' },
      { environment: 'staging' },
      { environment: 'default', service: 'search' },
    ]) {
      expect(await watch(orders, bearer((await tokenFor(scope)).token)).answer).toBe(403);
    }
    expect(await watch('service=orders', bearer(api.adminToken)).answer).toBe(400);
  });

  test('takes a cookie only from its own origin', async () => {
    const code = new URL(await api.createSignInLink()).hash.replace('#code=', '');
    const { headers } = await api.call('POST', '/api/v1/session/link', {
      body: { code },
      token: null,
      headers: { origin: api.url },
    });
    const cookie = headers.get('set-cookie')!.split(';')[0]!;
    expect(await watch(orders, { cookie, origin: api.url }).answer).toBe(101);
    expect(await watch(orders, { cookie, origin: 'http://127.0.0.1:1' }).answer).toBe(403);
  });

  test('sends each watcher its own scope each second, until its token is revoked', async () => {
    const { id, token } = await tokenFor({ environment: 'default', service: 'search' });
    const admin = watch('environment=default', bearer(api.adminToken));
    const scoped = watch('environment=default', bearer(token));
    await expect.poll(() => scoped.messages.length).toBeGreaterThan(1);
    for (const message of scoped.messages) {
      expect(message).toMatchObject({
        type: 'fleet',
        fleet: { services: [{ service: 'search' }] },
      });
    }
    const closed = once(scoped.socket, 'close');
    await api.call('DELETE', `/api/v1/tokens/${id}`);
    expect((await closed)[0]).toBe(4401);
    expect(admin.socket.readyState).toBe(WebSocket.OPEN);
  });

  test('tells of a change, and of its being applied, without waiting for the next second', async () => {
    // Puts the next tick an hour off, so that only a change can cause a message.
    const ticks = vi.spyOn(api.get(Settings), 'intervalMs').mockReturnValue(3_600_000);
    await expect.poll(() => ticks.mock.calls).toContainEqual(['watchTick', 1_000]);
    ticks.mockRestore();
    await save('pushed');
    const instance = await connectInstance(api.url, 'pushed', api.adminToken);
    instance.send(hello());
    instance.stayAlive();
    await instance.nth('snapshot');
    const { messages, answer } = watch(
      'environment=default&service=pushed',
      bearer(api.adminToken),
    );
    await answer;

    await save('pushed', 'default', 2);
    await expect
      .poll(() => messages.at(-1))
      .toMatchObject({ status: { revision: 2, instancesCurrent: 0 } });
    const { hash } = (await instance.nth('delta')).snapshot;
    instance.send({ type: 'applied', hash, revision: 2, skipped: [] });
    await expect.poll(() => messages.at(-1)).toMatchObject({ status: { instancesCurrent: 1 } });
  });
});
