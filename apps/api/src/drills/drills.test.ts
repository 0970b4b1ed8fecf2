import { DRILL_WATCH_MS } from '@spillway/contracts';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { connectInstance, hello } from '../../test/instance-socket';
import { histogramOf, ref, report, resource } from '../../test/reports';
import { servicePath, startTestServer } from '../../test/server';
import { Ingest } from '../metrics/ingest';

let api;
beforeAll(async () => {
  const intervalsMs = { drills: 20, liveExpiry: 50, sdkHeartbeat: 50 };
  api = await startTestServer({ intervalsMs });
});
afterAll(() => api.close().finally(() => vi.useRealTimers()));

/** It stands still in the middle of a second, for `new Date()` too. Timers run on. */
const clock = {
  advance: (ms) => vi.setSystemTime(Math.floor(Date.now() / 1_000) * 1_000 + 500 + ms),
  second: () => Date.now() - 1_500,
};

const PLAN = {
  resource: 'pay',
  fault: { kind: 'error' },
  share: '50%',
  for: '1m',
  steady: { availability: '90%', window: '2s' },
  reason: 'Practice',
};

async function join(service, drills = true) {
  clock.advance(0);
  const path = servicePath(service);
  const socket = await connectInstance(api.url, service, api.adminToken);
  socket.send({ ...hello('one'), drills });
  socket.stayAlive();
  await socket.nth('snapshot');
  const get = async (below) => (await api.call('GET', path + below)).body;
  let sequence = 0;
  return {
    socket,
    get,
    path,
    start: (plan = {}) => api.call('POST', `${path}/drills`, { body: { ...PLAN, ...plan } }),
    read: (id) => expect.poll(() => get(`/drills/${id}`), { interval: 20 }),
    /** Each second has ten calls, of which `errors` fail. */
    async pass(seconds, errors = 0, more = {}) {
      const latency = histogramOf(Array(10).fill(5));
      const resources = [resource('pay', { admitted: 10, errors, latency })];
      for (let i = 0; i < seconds; i++) {
        clock.advance(1_000);
        const sent = report(sequence++, clock.second(), { resources, ...more });
        api.get(Ingest).report(ref(service), 'one', sent);
        await api.get(Ingest).flush();
      }
    },
    async story() {
      const { body } = await api.call(
        'GET',
        `/api/v1/environments/default/timeline?service=${service}`,
      );
      return body.items.map(({ type }) => type).reverse();
    },
  };
}

const refusal = (text) => ({ status: 409, body: { detail: expect.stringContaining(text) } });

test('a drill does not start without consent, calls, a sound plan or a steady state', async () => {
  expect(await (await join('unwilling', false)).start()).toMatchObject(refusal('drills: true'));
  const { start, pass, get } = await join('wary');
  expect(await get('/instances')).toMatchObject([{ drills: true }]);
  await pass(2);
  expect(await start({ resource: 'typo' })).toMatchObject(refusal('No call to "typo"'));
  for (const [field, plan] of Object.entries({
    for: { for: '11m' },
    share: { share: 50 },
    steady: { steady: {} },
    'fault.jitter': { fault: { kind: 'latency', delay: '1s', jitter: '2s' } },
  })) {
    expect((await start(plan)).body.errors).toMatchObject([{ field }]);
  }
  await pass(2, 5);
  expect(await start()).toMatchObject(refusal('Availability of the service was 50%, below 90%'));
  clock.advance(3_000);
  expect(await start()).toMatchObject(refusal('no data'));
  expect(await get('/drills')).toEqual([]);
});

test('the leader halts a drill whose condition breaks, and writes its report', async () => {
  const { start, pass, read, get, socket, story } = await join('fragile');
  await pass(2);
  const { id, startedAtMs } = (await start()).body;
  expect(await start()).toMatchObject(refusal('A drill is running'));
  await pass(3);
  await expect
    .poll(() => socket.all('heartbeat').at(-1).drillWatchedUntilMs)
    .toBeGreaterThan(startedAtMs + DRILL_WATCH_MS);

  const breakers = [{ rule: 'b', resource: 'pay', state: 'open', held: false, opened: 1 }];
  await pass(2, 5, { drill: { id, calls: 10, injected: 5 }, breakers });
  const why = 'Availability of the service was 75%, below 90%';
  await read(id).toMatchObject({ state: 'recovering', end: { how: 'halted', why } });
  expect(await get('/live')).toEqual([]);
  await pass(2, 5);
  await pass(4);
  await read(id).toMatchObject({
    state: 'finished',
    breach: why,
    calls: 20,
    injected: 10,
    breakers: [{ rule: 'b', resource: 'pay', times: 2 }],
    before: { availability: 1 },
    during: { calls: 60, availability: 0.75 },
    after: { availability: 1 },
    recoveryMs: 1_500,
  });
  expect(await story()).toEqual(['drill.started', 'drill.halted']);
  expect((await api.call('GET', `${servicePath('other')}/drills/${id}`)).status).toBe(404);
});

test('a drill ends when it is stopped, when its time is up, and when nobody can judge it', async () => {
  const { start, pass, read, path, story } = await join('varied');
  const endings = [
    ['stopped', '1m', (id) => api.call('POST', `${path}/drills/${id}/stop`)],
    ['stopped', '1m', (id) => api.call('DELETE', `${path}/live/${id}`)],
    ['completed', '3s', () => pass(3)],
    ['unwatched', '1m', () => clock.advance(DRILL_WATCH_MS)],
    ['unwatched', '15s', () => clock.advance(20_000)],
  ];
  for (const [how, length, end] of endings) {
    await pass(2);
    const { id } = (await start({ for: length })).body;
    await end(id);
    await read(id).toMatchObject({ end: { how }, breach: null });
    expect((await api.call('POST', `${path}/drills/${id}/stop`)).status).toBe(204);
  }
  expect(await story()).toEqual(endings.flatMap(([how]) => ['drill.started', `drill.${how}`]));
});
