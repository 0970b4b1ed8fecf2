import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fromDelta } from '@spillway/contracts';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { connectInstance, hello, openSocket } from '../../test/instance-socket';
import { servicePath, startTestServer } from '../../test/server';
import { Counters } from '../counters/counters';
import { Presence } from '../metrics/presence/presence';
import { MAX_PENDING_EXCHANGES } from './conversation';
import { MAX_FRAME_BYTES } from './sdk.gateway';

let api: Awaited<ReturnType<typeof startTestServer>>;
beforeAll(async () => {
  api = await startTestServer();
});
afterAll(() => api.close());

const rule = (name: string, limit: number) =>
  ({ name, kind: 'rate', limit, per: '1s', scope: 'instance' }) as const;

async function save(service: string, rules: object[]) {
  const { status } = await api.call('PUT', `${servicePath(service)}/policy`, { body: { rules } });
  expect(status).toBe(200);
}

async function join(
  service: string,
  { token = api.adminToken, bootId = crypto.randomUUID() } = {},
) {
  const instance = await connectInstance(api.url, service, token);
  instance.send(hello(bootId));
  instance.stayAlive();
  return { ...instance, first: (await instance.nth('snapshot')).snapshot };
}

const count = (service: string) =>
  api.get(Presence).instanceCount({ environment: 'default', service });

describe('the upgrade', () => {
  const orders = 'environment=default&service=orders';
  async function refusal(query: string, token?: string) {
    const [, response] = await once(openSocket(api.url, query, token), 'unexpected-response');
    return { code: response.statusCode, ...JSON.parse(await text(response)) };
  }

  test.each([undefined, 'not-a-token'])('is refused with the token %s', async (token) => {
    expect(await refusal(orders, token)).toMatchObject({ code: 401, status: 401 });
  });

  test.each([
    { role: 'sdk', environment: 'default', service: 'payments' },
    { role: 'sdk', environment: 'staging', service: 'orders' },
    { role: 'sdk', environment: 'staging' },
    { role: 'viewer' },
    { role: 'operator' },
  ] as const)('is refused for %o', async (scope) => {
    const { token } = await api.createToken({ name: crypto.randomUUID(), ...scope });
    expect(await refusal(orders, token)).toMatchObject({ code: 403 });
  });

  test.each(['environment=default', 'environment=default&service=a%2Fb'])(
    'names what is wrong with %s',
    async (query) => {
      expect(await refusal(query, api.adminToken)).toMatchObject({
        code: 400,
        detail: expect.stringContaining('service'),
      });
    },
  );
});

test('a new service appears, with a key secret that is its own and stays', async () => {
  const instance = await join('new');
  expect(instance.received[0]).toMatchObject({ type: 'heartbeat', instances: 1 });
  expect(instance.first).toMatchObject({ revision: 0, policy: null, live: [] });
  expect(instance.first.keySecret.length).toBeGreaterThanOrEqual(32);

  await save('new', [rule('a', 1)]);
  expect((await instance.nth('delta')).snapshot.keySecret).toBe(instance.first.keySecret);
  expect((await join('other')).first.keySecret).not.toBe(instance.first.keySecret);
});

test('a change goes to its service alone, as a delta that rebuilds the snapshot', async () => {
  await save('delta', [rule('a', 1), rule('b', 2)]);
  const [instance, bystander] = await Promise.all([join('delta'), join('bystander')]);
  await save('delta', [rule('a', 1), rule('b', 3)]);

  const { base, snapshot } = await instance.nth('delta');
  expect(base).toBe(instance.first.hash);
  expect(snapshot.policy?.rules).toEqual([[0, 1], rule('b', 3)]);
  instance.send({ type: 'resync' });
  expect(fromDelta(instance.first, snapshot)).toEqual((await instance.nth('snapshot', 1)).snapshot);
  expect(bystander.all('delta')).toEqual([]);
});

test('live state is pushed under the same revision and a new hash', async () => {
  await save('held', [{ name: 'pay', kind: 'breaker' }]);
  const instance = await join('held');
  await api.call('POST', `${servicePath('held')}/holds`, {
    body: { rule: 'pay', state: 'open', reason: 'provider is down' },
  });
  const { snapshot } = await instance.nth('delta');
  expect(snapshot).toMatchObject({ revision: 1, live: [{ patch: { hold: { state: 'open' } } }] });
  expect(snapshot.hash).not.toBe(instance.first.hash);
});

test('revoking a token closes its connections and no others', async () => {
  const { id, token } = await api.createToken({ name: 'revoked', role: 'sdk' });
  const [revoked, kept] = await Promise.all([join('revoke', { token }), join('revoke')]);
  await api.call('DELETE', `/api/v1/tokens/${id}`);
  expect(await revoked.closed).toBe(4401);
  await save('revoke', [rule('a', 1)]);
  await kept.nth('delta');
  expect(revoked.all('delta')).toEqual([]);
});

test('an instance that reconnects replaces its old connection and counts once', async () => {
  const bootId = crypto.randomUUID();
  const old = await join('twice', { bootId });
  const current = await join('twice', { bootId });
  await old.closed;
  await save('twice', [rule('a', 1)]);
  await current.nth('delta');
  expect(count('twice')).toBe(1);
});

test('heartbeats carry the hash and the count, and a silent connection is dropped', async () => {
  const talker = await join('silent');
  const [silent, speechless] = await Promise.all([
    connectInstance(api.url, 'silent', api.adminToken),
    connectInstance(api.url, 'silent', api.adminToken),
  ]);
  silent.send(hello());
  await expect
    .poll(() => talker.all('heartbeat').at(-1))
    .toMatchObject({ hash: talker.first.hash, instances: 2 });
  await Promise.all([silent.closed, speechless.closed]);
  expect(speechless.received).toEqual([]);
  expect(talker.socket.readyState).toBe(talker.socket.OPEN);
});

describe('a bad frame', () => {
  test.each([
    ['not JSON', '<html>', 1008],
    ['null', 'null', 1008],
    ['not a hello', '{"type":"resync"}', 1008],
    ['a hello with a bad id', JSON.stringify(hello('a b')), 1008],
    ['too large', 'x'.repeat(MAX_FRAME_BYTES + 1), 1009],
  ])('closes the connection when the first is %s', async (_name, bytes, code) => {
    const instance = await connectInstance(api.url, 'bad', api.adminToken);
    instance.socket.send(bytes);
    expect(await instance.closed).toBe(code);
  });

  test('does not cost a known instance its pushes', async () => {
    const instance = await join('faulty');
    instance.send({ type: 'report', report: { sequence: -1 } });
    instance.send({ type: 'counters', id: 7, requests: 'many' });
    expect(await instance.nth('counters')).toMatchObject({
      id: 7,
      error: expect.stringContaining('requests'),
    });
    await save('faulty', [rule('a', 1)]);
    await instance.nth('delta');
  });
});

test('exchanges are answered by id, and only so many may wait for the store', async () => {
  const instance = await join('leases');
  instance.send({ type: 'counters', id: -1, requests: [] });
  expect(await instance.nth('counters')).toEqual({ type: 'counters', id: -1, replies: [] });

  const hanging = vi.spyOn(api.get(Counters), 'exchange').mockReturnValue(new Promise(() => {}));
  for (let id = 0; id <= MAX_PENDING_EXCHANGES; id++) {
    instance.send({ type: 'counters', id, requests: [] });
  }
  expect(await instance.nth('counters', 1)).toMatchObject({
    id: MAX_PENDING_EXCHANGES,
    error: expect.stringContaining(String(MAX_PENDING_EXCHANGES)),
  });
  expect(hanging).toHaveBeenCalledWith({ environment: 'default', service: 'leases' }, []);
  hanging.mockRestore();
});

test('an instance that stops reading is not sent a backlog, and ends on the latest', async () => {
  const description = 'x'.repeat(500);
  const large = (limit: number) =>
    Array.from({ length: 900 }, (_, index) => ({ ...rule(`r${index}`, limit), description }));
  await save('slow', large(1));
  const instance = await join('slow');
  const alive = setInterval(() => instance.send({ type: 'alive' }), 100);

  instance.socket.pause();
  const asked = 200;
  for (let i = 0; i < asked; i++) instance.send({ type: 'resync' });
  await save('slow', large(2));
  instance.socket.resume();

  await expect.poll(() => instance.all('snapshot').at(-1)?.snapshot.revision).toBe(2);
  clearInterval(alive);
  expect(instance.all('snapshot').length).toBeLessThan(asked / 2);
});
