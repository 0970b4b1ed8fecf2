import { Spillway } from '@spillway/sdk';
import { startReceiver } from '@spillway/testbed';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { useServer } from '../../test/databases';
import { servicePath } from '../../test/server';
import { Audit } from '../audit/audit';
import { Database } from '../database/database';
import { Timeline } from '../timeline/timeline';
import { retryInMs } from './courier';
import { Deliveries } from './deliveries';
import { newSigningSecret, post } from './post';

const api = useServer('embedded', {
  env: { SPILLWAY_PUBLIC_URL: 'https://spillway.example' },
  intervalsMs: {
    webhooks: 20,
    webhookRetry: 10,
    webhookTimeout: 60_000,
    alerts: 100,
    burnRates: 200,
  },
});

async function hook(settings = {}, path = '/') {
  const receiver = await startReceiver();
  const body = { name: 'hook', url: receiver.url + path, ...settings };
  const { id, secret } = (await api.call('POST', '/api/v1/webhooks', { body })).body;
  const call = (method, rest = '', body?) =>
    api.call(method, `/api/v1/webhooks/${id}${rest}`, { body });
  onTestFinished(() => Promise.all([call('DELETE'), receiver.close()]));
  const taken = () =>
    receiver.received.filter(({ status }) => status === 204).map(({ body }) => JSON.parse(body));
  const log = async () => (await call('GET', '/deliveries')).body.items.reverse();
  const reasons = () => taken().map(({ data }) => data.reason);
  return { id, secret, receiver, call, taken, reasons, log };
}

let saves = 0;
const save = (service, reason, environment = 'default', more = {}) =>
  api.call(
    'PUT',
    `${servicePath(service, environment)}/policy?reason=${encodeURIComponent(reason)}`,
    {
      body: {
        features: { saves: ++saves },
        presets: [{ name: 'light', level: 1, readOnly: true }],
        ...more,
      },
    },
  );
const timeline = async (environment, query = '', token?) =>
  (await api.call('GET', `/api/v1/environments/${environment}/timeline?${query}`, { token })).body;

test('a change arrives signed, and a new secret replaces the old', async () => {
  const { secret, receiver, call } = await hook();
  await save('signed', 'für später');
  await expect.poll(() => receiver.received).toHaveLength(1);
  const verify = (key, index) =>
    new Webhook(key).verify(receiver.received[index].body, receiver.received[index].headers);
  expect(verify(secret, 0)).toMatchObject({
    type: 'policy.saved',
    data: {
      kind: 'change',
      reason: 'für später',
      revision: 1,
      link: 'https://spillway.example/env/default/services/signed/alerts',
    },
  });
  const next = (await call('POST', '/secret')).body.secret;
  expect((await call('POST', '/test')).body).toMatchObject({ state: 'delivered' });
  expect(verify(next, 1)).toMatchObject({ type: 'webhook.test' });
  expect(() => verify(secret, 1)).toThrow('signature');
});

test('filters pick by kind, environment and service, and a webhook that is off gets nothing', async () => {
  const filters = [
    { kinds: ['level'] },
    { environments: ['qa'] },
    { services: ['b'] },
    { enabled: false },
  ];
  const hooks = await Promise.all(filters.map((filter) => hook(filter)));
  await save('a', 'a in qa', 'qa');
  await save('b', 'b');
  const body = { preset: 'light', reason: 'degraded' };
  await api.call('PUT', `${servicePath('b')}/degradation`, { body });
  const queued = await Promise.all(hooks.map(({ log }) => log()));
  expect(queued.map((log) => log.map(({ event }) => event.reason))).toEqual([
    ['degraded'],
    ['a in qa'],
    ['b', 'degraded'],
    [],
  ]);
  expect(queued[0][0].event.alert).toEqual({ key: 'level', severity: 'warning', state: 'firing' });
});

test('Slack gets a user’s words as text, within its length limit', async () => {
  const { taken } = await hook({ format: 'slack' });
  await save('slack', '<!channel> <https://a.example|*b*> &');
  const entry = { environment: 'default', actor: 'a', action: 'a.b', summary: '&'.repeat(5_000) };
  await api.get(Audit).record(api.get(Database), entry);
  await expect.poll(taken).toHaveLength(2);
  expect(taken()[0].blocks[1].text).toEqual({
    type: 'plain_text',
    text: '&lt;!channel&gt; &lt;https://a.example|*b*&gt; &amp;',
  });
  expect(taken()[1].blocks[0].text.text.length).toBeLessThanOrEqual(3_000);
});

test('failures are retried in order under one id, and hold up nothing else', async () => {
  const [hanging, flaky] = [await hook(), await hook()];
  hanging.receiver.answer = () => [];
  flaky.receiver.answer = ({ body }) => [body.includes('first') ? 503 : 204];
  for (const [service, reason] of [
    ['one', 'first'],
    ['one', 'second'],
    ['two', 'other'],
  ]) {
    await save(service, reason);
  }
  await expect.poll(async () => (await flaky.log())[0].attempts).toBeGreaterThan(2);
  await expect.poll(flaky.reasons).toEqual(['other']);
  flaky.receiver.answer = () => [204];
  await expect.poll(flaky.reasons).toEqual(['other', 'first', 'second']);
  expect(new Set(flaky.receiver.received.map(({ headers }) => headers['webhook-id'])).size).toBe(3);
  expect((await hanging.log())[0]).toMatchObject({ state: 'waiting', attempts: 1, outcome: null });
});

test('a message that is refused for good makes way, and can be sent again', async () => {
  const { receiver, reasons, log, call } = await hook();
  receiver.answer = ({ body }) => [body.includes('poison') ? 400 : 204];
  await save('final', 'poison');
  await save('final', 'next');
  await expect.poll(reasons).toEqual(['next']);
  const [failed] = await log();
  expect(failed).toMatchObject({ state: 'failed', attempts: 1, outcome: 'Answered 400' });
  receiver.answer = () => [204];
  await call('POST', `/deliveries/${failed.id}/retry`);
  await expect.poll(reasons).toEqual(['next', 'poison']);
});

test('a receiver that is silent, or answers without end, is hung up on', async () => {
  const { receiver } = await hook({ enabled: false });
  const message = { url: receiver.url, secret: newSigningSecret(), messageId: 'a', body: '{}' };
  const send = (timeoutMs) => post(message, timeoutMs, new AbortController().signal);
  receiver.answer = () => [];
  expect(await send(50)).toEqual({ ok: false, outcome: 'No answer in 0.05 s' });
  receiver.answer = () => [200, { 'content-length': 1e12 }];
  expect(await send(60_000)).toMatchObject({ ok: true });
});

test('pauses double up to a minute, or follow Retry-After up to ten', () => {
  const failed = { ok: false, outcome: '', status: 503 };
  const pauses = [1, 2, 6, 7, 5_000].map((attempts) => retryInMs(failed, attempts, 1_000));
  expect(pauses).toEqual([1_000, 2_000, 32_000, 60_000, 60_000]);
  const asked = [5_000, 1e9].map((retryAfterMs) => retryInMs({ ...failed, retryAfterMs }, 1, 1));
  expect(asked).toEqual([5_000, 600_000]);
});

test('a delivery whose sender died is taken again when its lease ends', async () => {
  const { id, call, receiver, reasons } = await hook();
  receiver.answer = () => [400];
  await save('lease', 'orphan');
  await expect.poll(() => receiver.received).toHaveLength(1);
  const deliveries = api.get(Deliveries);
  const [{ id: delivery }] = (await call('GET', '/deliveries')).body.items;
  await expect
    .poll(async () => (await call('GET', '/deliveries')).body.items[0].state)
    .toBe('failed');
  receiver.answer = () => [204];
  await api.get(Database).$transaction(async (tx) => {
    const inside = new Deliveries(tx);
    await inside.retry(id, delivery);
    expect(await inside.claim(id, 200)).toMatchObject({ id: delivery });
    expect(await inside.claim(id, 200)).toBeNull();
  });
  await expect.poll(reasons).toEqual(['orphan']);
  await expect.poll(() => deliveries.webhooksWithWork()).toEqual([]);
});

test('redirects are not followed, and the URL is never given back', async () => {
  const { receiver, call, log } = await hook({}, '/T0/hush?key=hush');
  receiver.answer = () => [307, { location: '/elsewhere' }];
  expect((await call('POST', '/test')).body.outcome).toMatch('redirects are not followed');
  expect(receiver.received.map(({ path }) => path)).toEqual(['/T0/hush?key=hush']);
  await call('PATCH', '', { url: `${receiver.url}/hush-2` });
  receiver.answer = () => [200, { 'x-long': 'hush'.repeat(10_000) }];
  expect((await call('POST', '/test')).body.outcome).toBe('Not reached: HPE_HEADER_OVERFLOW');
  const refused = await call('PATCH', '', { url: 'ftp://hush' });
  expect(refused.body.detail).toMatch('http:// or https://');
  const shown = [refused, await log(), await api.call('GET', '/api/v1/webhooks')];
  const audit = (await api.call('GET', '/api/v1/audit?search=webhook')).body;
  expect(audit.items[0].summary).toBe('Changed webhook "hook" (url)');
  expect(JSON.stringify([shown, audit])).not.toMatch(/hush|whsec_/);
});

test('a change that is rolled back leaves nothing to send', async () => {
  const { log } = await hook();
  const entry = { environment: 'undone', service: 'a', actor: 'a', action: 'a.b', summary: 'a' };
  const failing = api.get(Database).$transaction(async (tx) => {
    await api.get(Audit).record(tx, entry);
    throw new Error('no');
  });
  await expect(failing).rejects.toThrow('no');
  expect([await log(), (await timeline('undone')).items]).toEqual([[], []]);
});

test('what waited a day is given up, the log keeps a week, and the timeline 90 days', async () => {
  const { id, receiver, log } = await hook();
  receiver.answer = () => [];
  for (const reason of ['91', '8', '2', '0']) await save('aged', reason, 'aged');
  const database = api.get(Database);
  for (const days of [91, 8, 2]) {
    const [at, event] = [new Date(Date.now() - days * 86_400_000), { reason: String(days) }];
    await database.delivery.updateMany({ where: { webhookId: id, event }, data: { queuedAt: at } });
    await database.event.updateMany({ where: event, data: { at } });
  }
  await api.get(Deliveries).trim();
  await api.get(Timeline).trim();
  expect((await log()).map(({ state }) => state)).toEqual(['failed', 'waiting']);
  expect((await timeline('aged')).items.map(({ reason }) => reason)).toEqual(['0', '2', '8']);
});

test('the timeline and the alerts keep to a token’s scope', async () => {
  for (const service of ['mine', 'theirs']) {
    await save(service, service, 'scoped');
    const body = { preset: 'light', reason: service };
    await api.call('PUT', `${servicePath(service, 'scoped')}/degradation`, { body });
  }
  const { token } = await api.createToken({ name: 'mine', role: 'viewer', service: 'mine' });
  const services = async (query, token?) =>
    (await timeline('scoped', query, token)).items.map(({ service }) => service);
  expect(await services('kinds=level')).toEqual(['theirs', 'mine']);
  expect(await services('', token)).toEqual(['mine', 'mine']);
  expect(await services('service=theirs', token)).toEqual([]);
  const alerts = async (query) =>
    (await api.call('GET', `/api/v1/environments/scoped/alerts?${query}`, { token })).body;
  expect(await alerts('')).toMatchObject([{ service: 'mine', kind: 'level' }]);
  expect(await alerts('service=theirs')).toEqual([]);
});

test('a failing instance raises a burn-rate alert and a scale signal', async () => {
  const { taken } = await hook({ kinds: ['burn-rate', 'scale'] });
  await save('busy', 'declare', 'default', {
    sla: { template: 'standard', dailyQps: 1_000, peakQps: 1_000, mode: 'shadow' },
    scaleSignals: { up: { above: 5, for: '1s' } },
  });
  const options = { url: api.url, token: api.adminToken, cacheDir: false, logger: false };
  const instance = new Spillway({ ...options, service: 'busy' });
  const call = async () =>
    (await instance.enter('work', {}, { direction: 'inbound' })).settle('failure');
  const traffic = setInterval(call, 20);
  onTestFinished(() => (clearInterval(traffic), instance.close()));
  await expect
    .poll(() =>
      taken()
        .map(({ type }) => type)
        .sort(),
    )
    .toEqual(['alert.fired', 'scale.up']);
  expect((await api.call('GET', `${servicePath('busy')}/instances`)).body[0].skipped).toEqual([]);
  expect(
    (await api.call('GET', '/api/v1/environments/default/alerts?service=busy')).body,
  ).toMatchObject([{ key: 'burn-rate:fast', severity: 'critical' }]);

  await api.call('DELETE', `${servicePath('busy')}/alerts/burn-rate:fast`);
  await expect
    .poll(() => taken()[2])
    .toMatchObject({ type: 'alert.resolved', data: { reason: 'Dismissed' } });
});
