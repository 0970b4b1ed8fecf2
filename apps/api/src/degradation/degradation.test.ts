import { expect, test } from 'vitest';
import { useServer } from '../../test/databases';
import { servicePath } from '../../test/server';

const api = useServer('embedded', { intervalsMs: { liveExpiry: 100 } });

const light = { name: 'light', level: 1, features: { extras: false } };
const heavy = { name: 'heavy', level: 3, readOnly: true };
const policy = { features: { extras: true }, presets: [heavy, light] };

async function service(name, environment = 'default', body = policy) {
  const call = (method, path, body?, token?) =>
    api.call(method, `${servicePath(name, environment)}/${path}`, { body, token });
  expect((await call('PUT', 'policy', body)).status).toBe(200);
  const query = `environment=${environment}&service=${name}&search=degradation.`;
  return {
    call,
    degrade: (preset, more = {}) => call('PUT', 'degradation', { preset, reason: 'load', ...more }),
    active: async () => (await call('GET', 'degradation')).body.active?.patch.degradation,
    story: async () =>
      (await api.call('GET', `/api/v1/audit?${query}`)).body.items
        .map(({ action, summary }) => `${action}: ${summary}`)
        .reverse(),
  };
}

test('one degradation replaces another, and one call recovers', async () => {
  const { call, degrade, active, story } = await service('plain');
  const { body } = await degrade('light', { for: '1h' });
  expect(body.expiresAtMs - body.sinceMs).toBe(3_600_000);
  await degrade('heavy');
  expect(await active()).toEqual({ preset: 'heavy', level: 3, automatic: false });
  expect((await call('GET', 'live')).body).toHaveLength(1);
  for (let i = 0; i < 2; i++) expect((await call('DELETE', 'degradation')).status).toBe(204);
  expect(await active()).toBeUndefined();
  expect(await story()).toEqual([
    'degradation.activated: Degraded to level 1 (light) for 1h',
    'degradation.activated: Degraded to level 3 (heavy) until recovered',
    'degradation.recovered: Recovered from level 3 (heavy)',
  ]);
});

test('an unknown preset is refused with the known ones, and a typo makes no service', async () => {
  const { body } = await (await service('known')).degrade('lite');
  expect(body).toMatchObject({ status: 400, detail: expect.stringContaining('light (level 1)') });
  const path = `${servicePath('typo', 'nowhere')}/degradation`;
  expect((await api.call('PUT', path, { body: { preset: 'a', reason: 'b' } })).status).toBe(400);
  expect((await api.call('DELETE', path)).status).toBe(204);
  expect(JSON.stringify((await api.call('GET', '/api/v1/environments')).body)).not.toMatch('nowh');
});

test('ending it as live state is a recovery, and an expiry is recorded', async () => {
  const { call, degrade, story } = await service('ends');
  await call('DELETE', `live/${(await degrade('light')).body.id}`);
  await degrade('light', { for: '1s' });
  await expect.poll(story).toHaveLength(4);
  expect((await story()).filter((_, index) => index % 2)).toEqual([
    'degradation.recovered: Recovered from level 1 (light)',
    'degradation.expired: Expired: level 1 (light)',
  ]);
});

test('the level follows a save that renames or removes its preset', async () => {
  const { call, degrade, active, story } = await service('edited');
  await degrade('heavy');
  await call('PUT', 'policy', { ...policy, presets: [light, { ...heavy, name: 'core' }] });
  expect(await active()).toMatchObject({ preset: 'core', level: 3 });
  await call('PUT', 'policy', { ...policy, presets: [light] });
  expect(await active()).toMatchObject({ preset: 'light', level: 1 });
  await call('PUT', 'policy', {});
  await call('PUT', 'policy', policy);
  expect(await active()).toBeUndefined();
  expect((await story()).slice(1)).toEqual([
    'degradation.lowered: Stepped down to level 1 (light)',
    'degradation.recovered: Recovered from level 1 (light)',
  ]);
});

test('saving one rule keeps features and presets, and summaries name them', async () => {
  const { call } = await service('summed');
  await call('PUT', 'policy', { features: { extras: false }, presets: [light] });
  expect((await call('GET', 'revisions')).body.items[0].summary).toBe(
    'Changed feature extras (value true → false), removed preset heavy',
  );
  await call('PUT', 'rules/slots', { kind: 'concurrency', limit: 1 });
  const { body } = await call('GET', 'policy');
  expect(body).toMatchObject({ rules: [{ limit: 1 }], features: { extras: false } });
  expect(body.presets).toEqual([light]);
});

test('many services change together or not at all, within the scope of the token', async () => {
  const a = await service('a', 'many');
  const b = await service('b', 'many', { presets: [heavy] });
  await service('c', 'many', {});
  const path = '/api/v1/environments/many/degradation';
  const set = (level, services, token?) =>
    api.call('POST', path, { body: { level, services, reason: 'load' }, token });
  const { token } = await api.createToken({ name: 'a', role: 'operator', service: 'a' });

  expect((await set(2, ['a', 'b'])).body.detail).toContain('b has no preset at or below level 2');
  expect((await set(3, ['a', 'b'], token)).status).toBe(403);
  expect((await set(0, ['a', 'typo'])).body.detail).toContain('typo has no policy');
  expect(await a.story()).toEqual([]);

  await set(2, ['a'], token);
  expect(await a.active()).toMatchObject({ level: 1 });
  const { status, body } = await set(3, ['b', 'a', 'b']);
  expect([status, ...body.map(({ active }) => active.patch.degradation.level)]).toEqual([
    200, 3, 3,
  ]);
  const listed = async (token?) => (await api.call('GET', path, { token })).body;
  expect(await listed()).toMatchObject([{ service: 'a' }, { service: 'b' }]);
  expect(await listed(token)).toMatchObject([{ service: 'a', presets: [light, heavy] }]);
  await set(0, ['a', 'b', 'c']);
  expect([await a.active(), await b.active()]).toEqual([undefined, undefined]);
});
