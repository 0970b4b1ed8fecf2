import { comparisonSchema, GROUPS, type Policy } from '@spillway/contracts';
import { startPostgres, startRedis } from '@spillway/testbed';
import { beforeAll, expect, test } from 'vitest';
import { simulate, type Scenario } from '../../test/experiment-traffic';
import { holdClock, ref, report, resource } from '../../test/reports';
import { servicePath, startTestServer, type TestServer } from '../../test/server';
import { Ingest } from '../metrics/ingest';
import { Leader } from '../replicas/leader';
import { countOf } from './statistics/tally';

const PATIENCE = { timeout: 20_000, interval: 25 };
const replicas: TestServer[] = [];

beforeAll(async () => {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const options = {
    databaseUrl: postgres.url,
    redisUrl: redis.url,
    adminToken: 'a'.repeat(32),
    intervalsMs: { guardrails: 25, experimentRuns: 0, leaderLease: 1_000 },
  };
  replicas.push(await startTestServer(options), await startTestServer(options));
  return async () => {
    await Promise.all(replicas.map((replica) => replica.close()));
    await Promise.all([postgres.close(), redis.close()]);
  };
});

const policy: Policy = {
  rules: [{ name: 'orders', kind: 'rate', limit: 100, per: '1s', scope: 'cluster' }],
  features: { layout: 'old', extras: true },
};
const trial = { share: '50%', rules: { orders: { limit: 30 } }, features: { layout: 'new' } };
const failing: Scenario = { share: 0.5, errors: ({ treated }) => (treated ? 0.3 : 0.01) };

async function service(name: string, experiment: object = trial) {
  const call = (method, path, body?, more = {}) =>
    replicas[0].call(method, `${servicePath(name)}/${path}`, { body, ...more });
  await call('PUT', 'policy', policy);
  expect((await call('PUT', 'experiments/x', experiment)).status).toBe(200);
  const read = async (replica = replicas[0]) =>
    comparisonSchema.parse((await replica.call('GET', `${servicePath(name)}/experiments/x`)).body);
  let sequence = 0;
  return {
    call,
    read,
    started: () => expect.poll(async () => (await read()).sinceMs, PATIENCE).not.toBeNull(),
    /** One second of traffic. Time moves past it once every replica has it. */
    async send(clock: ReturnType<typeof holdClock>, scenario: Scenario) {
      clock.advance(2_000);
      const samples = simulate(++sequence, { ...scenario, perS: 1_000 })(0);
      const groups = GROUPS.map((group) => {
        const admitted = countOf(samples[group]!, 'requests');
        return { ...resource('', { admitted }), experiment: 'x', group, ...samples[group]! };
      });
      const sent = report(sequence, clock.second(), { groups });
      replicas.at(-1)!.get(Ingest).report(ref(name), 'boot', sent);
      for (const replica of replicas) {
        const path = `${servicePath(name)}/experiments/x/metrics`;
        const newest = async () => (await replica.call('GET', path)).body.control.at(-1)?.atMs;
        await expect.poll(newest, PATIENCE).toBe(clock.second());
      }
      clock.advance(1_000);
    },
    story: async () =>
      (await replicas[0].call('GET', `/api/v1/audit?service=${name}`)).body.items
        .map(({ actor, summary }) => (actor === 'Spillway' ? `${actor}: ${summary}` : summary))
        .reverse()
        .slice(2),
  };
}

test('ramping, pausing, resuming and promoting are one call each, and audited', async () => {
  const { call, read, story } = await service('steps');
  await call('POST', 'experiments/x/ramp', { share: '75%' });
  await call('POST', 'experiments/x/pause?reason=lunch');
  await call('POST', 'experiments/x/pause');
  expect(await read()).toMatchObject({ state: 'paused', stop: { reason: 'lunch' } });
  await call('POST', 'experiments/x/resume');
  expect((await call('GET', 'experiments')).body).toMatchObject([
    { state: 'running', verdict: 'not-enough-data', experiment: { share: '75%' } },
  ]);
  await call('POST', 'experiments/x/promote');
  expect((await call('GET', 'policy')).body).toEqual({
    rules: [{ ...policy.rules![0], limit: 30 }],
    features: { layout: 'new', extras: true },
  });
  expect(await story()).toEqual([
    'Changed experiment x (share 50% → 75%)',
    'Paused experiment x',
    'Resumed experiment x',
    expect.stringMatching(/^Promoted x\. Changed orders \(limit 100 → 30\).*removed experiment x$/),
  ]);
});

test('rolling back leaves the policy as it was, and no pause behind', async () => {
  const { call } = await service('undone');
  await call('POST', 'experiments/x/pause');
  await call('DELETE', 'experiments/x');
  expect((await call('GET', 'policy')).body).toEqual(policy);
  expect((await call('GET', 'live')).body).toEqual([]);
});

test('a faulty call says why, and changes nothing', async () => {
  const { call, story } = await service('faulty');
  const stale = { headers: { 'if-match': '"1"' } };
  for (const [answer, status, words] of [
    [await call('POST', 'experiments/y/pause'), 404, 'no experiment "y"'],
    [await call('POST', 'experiments/x/resume?try=10m'), 400, 'cannot go on trial'],
    [await call('POST', 'experiments/x/ramp', { share: 10 }), 400, 'ambiguous'],
    [await call('PUT', 'experiments/y', trial), 400, 'already changes it'],
    [await call('PUT', 'experiments/x', { ...trial, name: 'y' }), 400, 'the path says'],
    [await call('PUT', 'experiments/y?try=10m', { share: '5%' }), 400, 'guardrails'],
    [await call('POST', 'experiments/x/promote', undefined, stale), 412, 'has changed'],
  ] as const) {
    expect([answer.status, answer.body.detail]).toEqual([status, expect.stringContaining(words)]);
  }
  expect(await story()).toEqual([]);
});

test('a ramp keeps the comparison, a new treatment restarts it, and halting can be off', async () => {
  const clock = holdClock();
  const watched = { ...trial, guardrails: { halt: false } };
  const { call, read, started, send } = await service('watched', watched);
  await started();
  await send(clock, failing);
  await call('POST', 'experiments/x/ramp', { share: '60%' });
  await send(clock, failing);
  const { control, treatment, state, verdict } = await read();
  expect([control.requests + treatment.requests, state, verdict]).toEqual([
    2_000,
    'running',
    'harmful',
  ]);
  await call('PUT', 'experiments/x', { ...watched, features: { layout: 'newer' } });
  expect(await read()).toMatchObject({ verdict: 'not-enough-data', control: { requests: 0 } });
});

test('harm is halted once, by a new leader too, and resuming starts afresh', async () => {
  const clock = holdClock(900_500);
  const { call, read, started, send, story } = await service('harmful');
  await started();
  await send(clock, { share: 0.5 });
  const { sinceMs } = await read();
  const leading = () => replicas.findIndex((replica) => replica.get(Leader).isLeader);
  await expect.poll(leading, PATIENCE).not.toBe(-1);
  expect((await read(replicas[1])).measures).toEqual((await read()).measures);
  await replicas.splice(leading(), 1)[0].close();

  await send(clock, failing);
  await expect.poll(read, PATIENCE).toMatchObject({
    sinceMs,
    state: 'halted',
    verdict: 'harmful',
    stop: { owner: 'Spillway', reason: expect.stringMatching(/^The treatment fails 1\d/) },
  });
  expect((await call('POST', 'experiments/x/promote')).status).toBe(409);
  await call('POST', 'experiments/x/ramp', { share: '5%' });
  expect((await read()).state).toBe('halted');

  await call('POST', 'experiments/x/resume');
  await started();
  await send(clock, { share: 0.5 });
  expect(await read()).toMatchObject({ state: 'running', verdict: 'undecided' });
  expect(await story()).toEqual([
    'Spillway: Halted experiment x',
    'Changed experiment x (share 50% → 5%)',
    'Resumed experiment x',
  ]);
});
