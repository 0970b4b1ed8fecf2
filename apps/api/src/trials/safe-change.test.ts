import { withEdit } from '@spillway/contracts';
import { Spillway } from '@spillway/sdk';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useServer } from '../../test/databases';
import { servicePath } from '../../test/server';

const api = useServer('postgres', { intervalsMs: { liveExpiry: 100 } });

const rate = (name, limit) => ({
  name,
  kind: 'rate',
  match: { resource: name },
  limit,
  per: '1h',
  scope: 'instance',
});
const POLICY = { rules: [rate('a', 0), rate('b', 10)] };
const TERMS = { reason: 'wrong limits', for: '1h' };

async function service(name, environment = 'default', policy = POLICY) {
  const call = (method, path, body?, more?) =>
    api.call(method, `${servicePath(name, environment)}/${path}`, { body, ...more });
  if (policy) expect((await call('PUT', 'policy', policy)).status).toBe(200);
  const connect = async () => {
    const { url, adminToken: token } = api;
    const sdk = new Spillway({ url, token, environment, service: name, cacheDir: false });
    onTestFinished(() => sdk.close());
    await expect.poll(() => sdk.status().hash).toBeDefined();
    return sdk;
  };
  const get = async (path) => (await call('GET', path)).body;
  return { call, get, connect };
}
const admits = (sdk, resource) => expect.poll(() => sdk.check(resource).allowed);
const tokenFor = async (scope) =>
  (
    await api.call('POST', '/api/v1/tokens', {
      body: { name: crypto.randomUUID(), role: 'operator', ...scope },
    })
  ).body.token;
const actions = async (query, token?) =>
  (await api.call('GET', `/api/v1/audit?${query}`, { token })).body.items
    .map(({ action }) => action)
    .reverse();

describe('a trial', () => {
  test('runs without a revision until it is confirmed, beside saves of other rules', async () => {
    const { call, get, connect } = await service('tried');
    const sdk = await connect();
    const edited = { rules: [rate('c', 0), rate('b', 10)] };
    const { body } = await call('PUT', 'policy?try=10m&reason=swap', edited);
    expect(body).toMatchObject({ revision: 1, changed: false, trial: { reason: 'swap' } });
    await admits(sdk, 'a').toBe(true);
    await admits(sdk, 'c').toBe(false);
    expect(await get('policy')).toEqual(POLICY);

    const lean = { name: 'lean', level: 1, rules: { a: { limit: 1 } } };
    for (const [path, change, why] of [
      ['rules/b?try=10m', rate('b', 1), 'one trial at a time'],
      ['rules/a', rate('a', 1), 'Rule "a" is on trial'],
      ['rules/c', rate('c', 1), 'Rule "c" is on trial'],
      ['policy', { ...POLICY, presets: [lean] }, 'does not fit what is on trial'],
    ]) {
      const refused = await call('PUT', path, change);
      expect(refused.body).toMatchObject({ status: 409, detail: expect.stringContaining(why) });
    }
    expect((await call('PUT', 'rules/b', rate('b', 20))).body.revision).toBe(2);

    const confirm = () => call('POST', `trials/${body.trial.id}/confirm`);
    const answers = await Promise.all([confirm(), confirm()]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 404]);
    expect(await get('revisions/3')).toMatchObject({
      reason: 'swap',
      policy: { rules: [rate('c', 0), rate('b', 20)] },
    });
    expect([await get('live'), await get('trials/reverted')]).toEqual([[], []]);
  });

  test('that runs out or is reverted saves nothing, and its edit can be made again', async () => {
    const { call, get } = await service('undone');
    expect((await call('DELETE', 'rules/a?try=10')).status).toBe(400);
    expect((await call('DELETE', 'rules/a?try=')).status).toBe(400);
    const first = (await call('DELETE', 'rules/a?try=1h')).body.trial;
    expect(await get('trials/reverted')).toEqual([]);
    expect((await call('DELETE', `live/${first.id}`)).status).toBe(204);
    const second = (await call('DELETE', 'rules/b?try=1s')).body.trial;
    await expect
      .poll(() => actions('service=undone&search=trial.'), { timeout: 10_000 })
      .toEqual(['trial.started', 'trial.released', 'trial.started', 'trial.expired']);
    expect((await call('POST', `trials/${second.id}/confirm`)).status).toBe(404);
    expect(await get('policy')).toEqual(POLICY);
    const [{ edit }] = await get('trials/reverted');
    expect(withEdit(POLICY, edit)).toEqual({ rules: [rate('a', 0)] });
  });

  test('of an SLA reaches instances with its terms, and is saved without them', async () => {
    const { call, get, connect } = await service('promised');
    const sdk = await connect();
    const overrides = { rules: { 'sla.rate': { limit: 0 } } };
    const sla = { template: 'core', templateVersion: 1, dailyQps: 10, peakQps: 20, overrides };
    const { trial } = (
      await call('PUT', 'policy?try=10m', { ...POLICY, sla, presets: [{ name: 'lean', level: 1 }] })
    ).body;
    expect(trial.patch.trial.sections.sla.overrides.p99).toBe('200ms');
    await expect.poll(async () => (await sdk.check('any')).rule).toBe('sla.rate');
    await call('POST', `trials/${trial.id}/confirm`);
    expect((await get('policy')).sla).toEqual(sla);
  });
});

describe('the shadow switch', () => {
  test('of a service needs an end, and a service that exists', async () => {
    const { call, connect } = await service('dark');
    const sdk = await connect();
    expect((await call('PUT', 'shadow', { reason: 'forever' })).status).toBe(400);
    expect((await api.call('PUT', `${servicePath('drak')}/shadow`, { body: TERMS })).status).toBe(
      404,
    );
    await call('PUT', 'shadow', TERMS);
    await admits(sdk, 'a').toBe(true);
    await call('DELETE', 'shadow');
    await admits(sdk, 'a').toBe(false);
  });

  test('of an environment covers its services, later ones too, and no others', async () => {
    const path = '/api/v1/environments/dim/shadow';
    const early = await service('early', 'dim');
    const sdk = await early.connect();
    const narrow = await tokenFor({ environment: 'dim', service: 'early' });
    const token = await tokenFor({ environment: 'dim' });
    expect((await api.call('PUT', path, { body: TERMS, token: narrow })).status).toBe(403);
    const { body: state } = await api.call('PUT', path, { body: TERMS, token });
    await admits(sdk, 'a').toBe(true);
    await admits(await (await service('late', 'dim')).connect(), 'a').toBe(true);
    expect(await (await service('early', 'bright')).get('live')).toEqual([]);
    expect(await early.get('live')).toEqual([state]);
    for (const own of ['shadow', `live/${state.id}`]) {
      expect((await early.call('DELETE', own)).status).toBe(409);
    }

    await api.call('DELETE', path, { token });
    await admits(sdk, 'a').toBe(false);
    await api.call('PUT', path, { body: { ...TERMS, for: '1s' } });
    await expect
      .poll(() => actions('service=early&search=shadow.', token), { timeout: 10_000 })
      .toEqual(['shadow.started', 'shadow.released', 'shadow.started', 'shadow.expired']);
    expect((await api.call('GET', path)).body).toEqual([]);
  });
});

test('a schedule is added to and removed from many services, all or none', async () => {
  const path = '/api/v1/environments/sale/schedules';
  const one = await service('one', 'sale');
  await service('two', 'sale', { rules: [rate('b', 1)] });
  const sdk = await one.connect();
  const when = { timeZone: 'Asia/Tokyo', from: '2020-01-01 00:00', until: '2999-01-01 00:00' };
  const schedule = { name: 'sale', ...when, factor: 2 };
  const services = ['one', 'two'];
  const add = (more, token?) =>
    api.call('POST', path, { body: { services, schedule, ...more }, token });
  const listed = async (token?) =>
    (await api.call('GET', path, { token })).body.map(({ service }) => service);
  const narrow = await tokenFor({ environment: 'sale', service: 'one' });

  expect((await add({}, narrow)).status).toBe(403);
  for (const [more, why] of [
    [{ schedule: { ...schedule, factorOn: ['a'] } }, 'two: there is no rate'],
    [{ services: ['one', 'typo'] }, 'typo: it has no policy'],
    [{ schedule: { ...schedule, until: '2021-01-01 00:00' } }, 'has passed'],
  ]) {
    expect((await add(more)).body.detail).toContain(why);
  }
  expect(await listed()).toEqual([]);

  expect((await add({})).body).toEqual(services.map((service) => ({ service, revision: 2 })));
  await expect.poll(() => sdk.check('b').limit).toBe(20);
  expect((await add({})).body.detail).toContain('another schedule is named "sale"');
  expect([await listed(), await listed(narrow)]).toEqual([services, ['one']]);
  await api.call('POST', `${path}/sale/remove`, { body: { services } });
  expect(await one.get('policy')).toEqual(POLICY);
});
