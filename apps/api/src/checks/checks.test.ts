import { beforeAll, expect, test, vi } from 'vitest';
import { inTurn } from '../../test/checks';
import { useServer } from '../../test/databases';
import { servicePath } from '../../test/server';
import { Authenticator } from '../auth/authenticator';
import { Snapshots } from '../snapshots/snapshots';

const api = useServer('embedded');
const SHOP = servicePath('shop');

const hourly = { kind: 'rate', per: '1h', scope: 'instance' };
const POLICY = {
  rules: [
    { ...hourly, name: 'login', match: { resource: 'login' }, limit: 3, by: ['user'] },
    { ...hourly, name: 'keys', match: { resource: 'api' }, limit: 1, by: ['header.x-api-key'] },
    { ...hourly, name: 'orders', match: { resource: 'GET /orders/:id' }, limit: 1, by: ['ip'] },
    { ...hourly, name: 'search', match: { path: '/search' }, limit: 1, by: ['query.q'] },
    { ...hourly, name: 'own', match: { path: '/own' }, limit: 1, by: ['header.authorization'] },
    { ...hourly, name: 'paced', match: { path: '/paced' }, limit: 1, queue: { maxWait: '1h' } },
    { name: 'bots', kind: 'access', action: 'deny', match: { 'header.x-bot': '*' } },
  ],
  features: { tips: { value: 'some', cases: [{ match: { tier: 'gold' }, value: 'all' }] } },
  presets: [{ name: 'lean', level: 1, features: { tips: 'none' }, refuse: { path: '/reports' } }],
};

let token;
beforeAll(async () => {
  await api.call('PUT', `${SHOP}/policy`, { body: POLICY });
  ({ token } = await api.createToken({ name: 'shop', role: 'sdk', service: 'shop' }));
});

const check = (body, as = token) => api.call('POST', `${SHOP}/check`, { token: as, body });
const login = async (user, cost?) =>
  (await check({ resource: 'login', attributes: { user }, cost })).body;

function forward(uri, headers = {}, query = '') {
  return api.call('GET', `${SHOP}/forward-auth${query}`, {
    token: null,
    headers: {
      'x-spillway-token': token,
      'x-forwarded-method': 'GET',
      'x-forwarded-uri': uri,
      ...headers,
    },
  });
}
const statusOf = async (...args) => (await forward(...args)).status;

test('gRPC is off unless its port is named', () => expect(api.grpcAddress).toBeUndefined());

test('check answers a decision, and follows an edit at once without losing what was spent', async () => {
  expect(await login('ann', 2)).toMatchObject({
    allowed: true,
    rule: 'login',
    remaining: 1,
    limit: 3,
  });
  const refusal = await login('ann', 2);
  expect(refusal).toMatchObject({ allowed: false, rule: 'login', reason: 'rate' });
  expect(refusal.retryAfterMs).toBeGreaterThan(1_000_000);
  await api.call('PUT', `${SHOP}/rules/login`, { body: { ...POLICY.rules[0], limit: 10 } });
  await expect.poll(async () => (await login('probe')).limit).toBe(10);
  expect(await login('ann')).toMatchObject({ allowed: true, remaining: 7 });
});

test('a header attribute has no letter case', async () => {
  const allowed = async (attributes) => (await check({ resource: 'api', attributes })).body.allowed;
  expect(await allowed({ 'header.X-Api-Key': 'a' })).toBe(true);
  expect(await allowed({ 'header.x-api-key': 'a' })).toBe(false);
  expect(await allowed({ 'header.X-Api-Key': 'b' })).toBe(true);
});

test('a null field is an absent one', async () => {
  const { body } = await check({ resource: 'login', attributes: null, cost: null });
  expect(body).toMatchObject({ allowed: true, remaining: body.limit - 1 });
});

test.each([
  [{}, 400, 'resource: is required'],
  [{ resource: 'a', cost: -1 }, 400, 'cost'],
  [{ resource: 'a', attributes: { user: {} } }, 400, 'attributes.user'],
  [{ resource: 'a', atributes: {} }, 400, 'did you mean "attributes"'],
  ['{', 400, 'not valid JSON'],
  [{ resource: 'a'.repeat(70_000) }, 413, '64 KB'],
])('bad input %# is refused with its cause', async (body, status, detail) => {
  expect((await check(body)).body).toMatchObject({
    status,
    detail: expect.stringContaining(detail),
  });
});

test('neither an unknown service nor an unknown token costs a query for each request', async () => {
  const find = vi.spyOn(api.get(Authenticator), 'find');
  const reload = vi.spyOn(api.get(Snapshots), 'reload');
  const body = { resource: 'a' };
  for (const { status } of await inTurn(3, () => check(body, 'nobody'))) expect(status).toBe(401);
  expect(find.mock.calls.length).toBeLessThan(3);
  expect((await api.call('POST', `${servicePath('none')}/check`, { body })).body.allowed).toBe(
    true,
  );
  expect(reload).not.toHaveBeenCalled();
  vi.restoreAllMocks();
});

test.each([
  [{ role: 'sdk' }, 200],
  [{ role: 'operator' }, 200],
  [{ role: 'admin' }, 200],
  [{ role: 'viewer' }, 403],
  [{ role: 'sdk', service: 'other' }, 403],
])('every way in answers a token for %j with %i', async (terms, status) => {
  const as = (await api.createToken({ name: 'any', ...terms })).token;
  const envoy = { domain: 'shop', descriptors: [{ entries: [{ key: 'a', value: 'b' }] }] };
  const answers = [
    await check({ resource: 'a' }, as),
    await api.call('POST', `${SHOP}/features`, { token: as }),
    await api.call('POST', '/json', { token: as, body: envoy }),
    await forward('/', { 'x-spillway-token': as }),
  ];
  const forwarded = status === 200 ? 204 : status;
  expect(answers.map((answer) => answer.status)).toEqual([status, status, status, forwarded]);
});

test('a revoked token is refused at once', async () => {
  const { id, token: brief } = await api.createToken({ name: 'brief', role: 'sdk' });
  expect((await check({ resource: 'a' }, brief)).status).toBe(200);
  await api.call('DELETE', `/api/v1/tokens/${id}`);
  expect((await check({ resource: 'a' }, brief)).status).toBe(401);
});

test('forward authentication answers as an adapter would, or with 403 for nginx', async () => {
  const from = (address) => ({ 'x-forwarded-for': address });
  const first = await forward('/orders/1', from('192.0.2.1'));
  expect([first.status, first.headers.get('ratelimit-policy')]).toEqual([
    204,
    '"orders";q=1;w=3600',
  ]);
  const second = await forward('/ORDERS/2/?x=1', from('198.51.100.7, 192.0.2.1'));
  expect(second).toMatchObject({ status: 429, body: { 'violated-policies': ['orders'] } });
  expect(Number(second.headers.get('retry-after'))).toBeGreaterThan(3_500);
  const third = await forward('/orders/3', from('192.0.2.1'), '?refusal=403');
  expect([third.status, third.headers.get('x-spillway-status')]).toEqual([403, '429']);
  expect(await statusOf('/orders/4', from('198.51.100.7, 192.0.2.1'), '?hops=2')).toBe(204);
  expect(await statusOf('/', { 'x-bot': '1' })).toBe(403);
  expect(await statusOf('')).toBe(400);
  await expect
    .poll(
      async () => (await api.call('GET', `${SHOP}/metrics?resource=GET /orders/:id`)).body.summary,
    )
    .toMatchObject({ admitted: 2, refused: 2 });
});

test("forward authentication reads the client's query and headers, and never queues", async () => {
  const statuses = [];
  for (const q of 'aab') statuses.push(await statusOf(`/search?q=${q}`));
  for (const authorization of 'aab') statuses.push(await statusOf('/own', { authorization }));
  statuses.push(...(await inTurn(2, () => statusOf('/paced'))));
  expect(statuses).toEqual([204, 429, 204, 204, 429, 204, 204, 429]);
});

test('features and refusals follow the degradation level', async () => {
  const features = async (body?) =>
    (await api.call('POST', `${SHOP}/features`, { token, body })).body;
  expect(await features()).toEqual({ level: 0, features: { tips: 'some' } });
  expect((await features({ attributes: { tier: 'gold' } })).features).toEqual({ tips: 'all' });
  await api.call('PUT', `${SHOP}/degradation`, { body: { preset: 'lean', reason: 'a test' } });
  await expect.poll(features).toEqual({ level: 1, features: { tips: 'none' } });
  expect(await statusOf('/reports')).toBe(503);
});
