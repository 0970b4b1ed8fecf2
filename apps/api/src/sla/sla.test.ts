import { declaredSlaSchema, SHIPPED_TEMPLATES, slaOverviewSchema } from '@spillway/contracts';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { histogramOf, holdClock, ref, report, resource } from '../../test/reports';
import { servicePath, startTestServer, type TestServer } from '../../test/server';
import { Database } from '../database/database';
import { Journal } from '../metrics/archive/journal';
import { Rollups } from '../metrics/archive/rollups';
import { Ingest } from '../metrics/ingest';
import { Outbox } from '../metrics/log/outbox';
import { HOUR_MS, MINUTE_MS } from '../metrics/series/time';
import { Tallies } from '../metrics/tallies';
import { Snapshots } from '../snapshots/snapshots';

const DAY_MS = 24 * HOUR_MS;
const TEMPLATES = '/api/v1/sla-templates';
const { terms: CORE } = SHIPPED_TEMPLATES[0]!;
const presets = [{ name: 'light', level: 1 }];

let api: TestServer;
beforeAll(async () => {
  api = await startTestServer();
});
afterAll(() => api.close());

const sla = (template, more = {}) => ({ template, dailyQps: 100, peakQps: 150, ...more });
const save = (service, body, environment?) =>
  api.call('PUT', `${servicePath(service, environment)}/policy`, { body });
const stored = async (service) => (await api.call('GET', `${servicePath(service)}/policy`)).body;
const pushed = async (service) => (await api.get(Snapshots).get(ref(service))).policy!;
const edit = (name, terms, options = {}) =>
  api.call('PUT', `${TEMPLATES}/${name}`, { body: { terms: { ...CORE, ...terms } }, ...options });
const move = (name, body, options = {}) =>
  api.call('POST', `/api/v1/environments/default/sla/templates/${name}/move`, { body, ...options });
const tokenFor = async (body) =>
  (await api.call('POST', '/api/v1/tokens', { body: { name: 'test', ...body } })).body.token;

describe('templates', () => {
  test('an edit moves nobody, nor does the same file again; a move takes those named', async () => {
    await edit('shop', {});
    const file = { sla: sla('shop'), presets };
    for (const service of ['a', 'b']) await save(service, file);
    expect(await stored('a')).toEqual({ sla: sla('shop', { templateVersion: 1 }), presets });

    expect((await edit('shop', { p99: '90ms' })).body.version).toBe(2);
    expect((await edit('shop', { p99: '90ms' })).body.version).toBe(2);
    expect((await edit('shop', {}, { headers: { 'if-match': '"1"' } })).status).toBe(412);
    expect((await save('a', file)).body).toMatchObject({ revision: 1, changed: false });
    await save('c', file);

    expect((await move('shop', { version: 2, services: ['b', 'c'] })).body).toEqual([
      { service: 'b', revision: 2, changed: true },
      { service: 'c', revision: 1, changed: false },
    ]);
    const users = await api.call('GET', '/api/v1/environments/default/sla/templates/shop/services');
    expect(users.body.map(({ template }) => template.version)).toEqual([1, 2, 2]);
    expect((await pushed('a')).sla!.overrides).toEqual(CORE);
    expect((await pushed('b')).presets![0]!.triggers![0]).toMatchObject({ above: '90ms' });
  });

  test('a move is for all or none, and says who cannot', async () => {
    await edit('all', {});
    await save('able', { sla: sla('all'), presets: [...presets, { name: 'heavy', level: 2 }] });
    await save('unable', { sla: sla('all'), presets });
    await edit('all', { onBreach: 'level-2' });
    const { status, body } = await move('all', { version: 2, services: ['able', 'unable'] });
    expect([status, body.detail]).toEqual([400, expect.stringContaining('unable: a breach')]);
    expect((await stored('able')).sla.templateVersion).toBe(1);
    expect((await move('all', { version: 2, services: ['typo'] })).status).toBe(400);
    expect(await api.get(Database).service.count({ where: { name: 'typo' } })).toBe(0);
    expect((await move('all', { version: 3, services: ['able'] })).status).toBe(404);
  });

  test('one that nobody uses can be deleted, and its old revisions keep their terms', async () => {
    const remove = async (name, options?) =>
      (await api.call('DELETE', `${TEMPLATES}/${name}`, options)).status;
    await edit('old', { p99: '70ms' });
    await save('user', { sla: sla('old'), presets });
    const before = await stored('user');
    await pushed('user');
    expect([await remove('old'), await remove('core')]).toEqual([409, 409]);
    await save('user', {});
    const token = await tokenFor({ role: 'operator', environment: 'default' });
    expect(await remove('old', { token })).toBe(403);
    await expect.poll(() => remove('old')).toBe(204);
    expect(await remove('old')).toBe(404);
    expect((await save('user', { sla: sla('old'), presets })).status).toBe(400);

    await save('user', before);
    expect((await api.call('GET', `${servicePath('user')}/sla`)).body.terms.p99).toBe('70ms');
    expect((await edit('old', {}, { headers: { 'if-match': '"0"' } })).body.version).toBe(2);
  });

  test('a shipped template can be edited, and its first version stays', async () => {
    expect((await edit('background', { p99: '9s' })).body.version).toBe(2);
    const first = await api.call('GET', `${TEMPLATES}/background?version=1`);
    expect(first.body).toEqual(SHIPPED_TEMPLATES[2]);
    const { body } = await api.call('GET', TEMPLATES);
    expect(body.slice(0, 3).map(({ version }) => version)).toEqual([1, 1, 2]);
  });

  test.each([
    [sla('gold'), 'there is no template "gold"; there are core, standard, background'],
    [sla('standard', { templateVersion: 7 }), 'the newest version of standard is 1'],
    [sla('core'), 'a breach activates level 1, and no preset has that level'],
  ])('a save is refused for %j', async (sla, message) => {
    expect((await save('refused', { sla })).body.detail).toContain(message);
  });

  test('a scoped token sees and moves its own service, and edits no template', async () => {
    for (const service of ['mine', 'theirs']) await save(service, { sla: sla('standard') });
    const token = await tokenFor({ role: 'operator', ...ref('mine') });
    const { body } = await api.call('GET', '/api/v1/environments/default/sla', { token });
    expect(body).toMatchObject({ declared: [{ service: 'mine' }], undeclared: [] });
    expect((await edit('standard', {}, { token })).status).toBe(403);
    const moved = (service) => move('standard', { version: 1, services: [service] }, { token });
    expect([(await moved('mine')).status, (await moved('theirs')).status]).toEqual([200, 403]);
  });
});

test('generated rules can be held and looked up, and a hold ends with the SLA', async () => {
  await edit('held', { onBreach: 'alert' });
  await save('held', { sla: sla('held') });
  const path = servicePath('held');
  const hold = { rule: 'sla.breaker', state: 'open', reason: 'test' };
  expect((await api.call('POST', `${path}/holds`, { body: hold })).status).toBe(201);
  const { body } = await api.call('POST', `${path}/rules/sla.rate/keys/lookup`, { body: {} });
  expect(body).toMatchObject({ capacity: 300 });
  await save('held', { sla: sla('held', { peakQps: 400 }) });
  expect((await api.call('GET', `${path}/live`)).body).toHaveLength(1);
  await save('held', {});
  expect((await api.call('GET', `${path}/live`)).body).toEqual([]);
});

test('the overview lists services without an SLA, and gives no figure without calls', async () => {
  await save('quiet', { sla: sla('standard') }, 'listing');
  await save('plain', { features: { sla: true } }, 'listing');
  const { body } = await api.call('GET', '/api/v1/environments/listing/sla');
  expect(slaOverviewSchema.parse(body)).toMatchObject({
    undeclared: ['plain'],
    declared: [{ standing: { state: 'no-data', availability: null, budgetLeft: null } }],
  });
  expect((await api.call('GET', `${servicePath('plain', 'listing')}/sla`)).status).toBe(404);
});

describe('budget and burn rate, from reports', () => {
  let sequence = 0;
  const send = (service, secondMs, ...resources) =>
    api.get(Ingest).report(ref(service), 'boot', report(sequence++, secondMs, { resources }));
  async function archive() {
    await api.get(Ingest).flush();
    await api.get(Outbox).send();
    await api.get(Journal).write();
    await api.get(Rollups).write();
  }

  test('a month of a core service, worked out on paper', async () => {
    const clock = holdClock();
    await save('month', { sla: sla('core'), presets });
    await pushed('month');
    const calls = (figures, ...latenciesMs) =>
      resource('GET /', { ...figures, latency: histogramOf(latenciesMs) });
    const then = async (waitMs, ...resources) => {
      send('month', clock.second(), ...resources);
      await archive();
      clock.advance(waitMs);
      await archive();
    };
    // 31 days ago: an outage that the window has left behind.
    await then(11 * DAY_MS, calls({ admitted: 9_000, errors: 9_000 }, 5_000));
    // 20 days ago: 900,000 calls, 100 bad. The 50,000 answers of 429 and 403 count as nothing.
    const old = { admitted: 899_960, errors: 60, refused: 50_040, unavailable: 40 };
    await then(20 * DAY_MS - 3 * HOUR_MS, calls(old, ...Array(197).fill(190), 210));
    // 3 hours ago: 60,000 calls, 10 bad. What fails outbound is not this service's failure.
    const outbound = resource('db', { direction: 'outbound', admitted: 700, errors: 700 });
    await then(150 * MINUTE_MS, calls({ admitted: 60_000, errors: 10 }), outbound);
    // 30 minutes ago: 30,000 calls, 18 bad.
    await then(30 * MINUTE_MS, calls({ admitted: 29_982, refused: 18, unavailable: 18 }));
    // Now: 10,000 calls, 72 bad.
    await then(0, calls({ admitted: 10_000, errors: 72, refused: 3_000 }, 20, 900));

    const { body } = await api.call('GET', `${servicePath('month')}/sla`);
    expect(declaredSlaSchema.parse(body).standing).toEqual({
      calls: { total: 1_000_000, bad: 200, timed: 200, slow: 2 },
      availability: 0.9998,
      withinP99: 0.99,
      // 99.95% of a million allows 500 bad calls, and 300 of those are left.
      budgetLeft: 0.6,
      // 72 of an allowed 5; 90 of 20; 100 of 50.
      burnRates: { '5m': 14.4, '1h': 4.5, '6h': 2 },
      state: 'at-risk',
    });

    await then(0, calls({ admitted: 1_000, errors: 1_000 }));
    expect((await api.call('GET', `${servicePath('month')}/sla`)).body.standing).toMatchObject({
      state: 'missed',
      budgetLeft: expect.closeTo(1 - 1_200 / 500.5, 6),
    });
    clock.advance(32 * DAY_MS);
    await archive();
    await api.get(Rollups).prune();
    expect(await api.get(Database).slaTally.count()).toBe(0);
  });

  test('each call counts once in every window, wherever it is kept by then', async () => {
    const clock = holdClock(17_500);
    let seed = 7;
    const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
    const windowsMs = [MINUTE_MS, 5 * MINUTE_MS, HOUR_MS, DAY_MS, 30 * DAY_MS];
    const gapsMs = [7_000, 50_000, 170_000, 25 * MINUTE_MS, 9 * HOUR_MS, 4 * DAY_MS];
    const ledger = [];
    for (let step = 0; step < 24; step++) {
      const entry = { atMs: clock.second(), admitted: 1_000 + random(1_000), errors: random(50) };
      ledger.push(entry);
      send('ledger', entry.atMs, resource('GET /', entry));
      await archive();
      const gapMs = gapsMs[random(gapsMs.length)]!;
      clock.advance(gapMs);
      // Roll-ups may lag, for as long as memory still has the seconds.
      if (gapMs > 10 * MINUTE_MS || random(2)) await archive();

      const toMs = clock.second() + 1_000;
      const expected = windowsMs.map((windowMs) => {
        const grain = windowMs > 2 * DAY_MS ? HOUR_MS : windowMs > 900_000 ? MINUTE_MS : 1;
        const inside = ledger.filter(
          ({ atMs }) => atMs >= toMs - windowMs - ((toMs - windowMs) % grain),
        );
        const sum = (figure) => inside.reduce((total, one) => total + one[figure], 0);
        return { total: sum('admitted'), bad: sum('errors') };
      });
      expect(await api.get(Tallies).read([ref('ledger')], windowsMs)).toMatchObject([expected]);
    }
  });
});
