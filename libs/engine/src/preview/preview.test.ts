import { validatePolicy } from '@spillway/contracts';
import { describe, expect, it } from 'vitest';
import { Engine, ManualClock } from '../index';
import { seededRandom } from '../trace/sampling';
import { previewRule } from './preview';

const pace = { due: () => false, pause: () => new Promise<void>(setImmediate) };
const ruleOf = (fields) =>
  validatePolicy({ rules: [{ name: 'draft', kind: 'rate', per: '1s', ...fields }] }).rules![0];

/** Requests at random moments, `rateAt(ms)` a second, from users that `userOf` picks. */
function traffic(
  seconds,
  rateAt,
  userOf: (dice: number) => string = (dice) => `u${Math.floor(dice * 40)}`,
) {
  const random = seededRandom();
  const requests = [];
  for (let atMs = 0; atMs < seconds * 1_000; atMs += 0.1) {
    if (random() < rateAt(atMs) / 10_000) requests.push({ atMs, user: userOf(random()) });
  }
  return requests;
}

/** Sends them to instances in turn. */
async function send(requests, rules, { instances = 1, fleet = instances, trace = true } = {}) {
  const clock = new ManualClock();
  const engines = Array.from({ length: instances }, () => new Engine({ clock, trace }));
  for (const engine of engines) {
    engine.instances = fleet;
    engine.apply({ policy: { rules }, keySecret: 'secret' });
  }
  const recorded = [];
  const report = () => {
    for (const [index, engine] of engines.entries()) {
      const { resources, trace: segment } = engine.drain();
      const total = resources.reduce((sum, each) => sum + each.admitted + each.refused, 0);
      const secondMs = clock.wall() - 1_000;
      recorded.push({ instance: `i${index}`, secondMs, requests: total, segment });
    }
    clock.after(1_000, report);
  };
  clock.after(1_000, report);
  const decisions = requests.map(({ atMs, resource = 'api', ...attributes }, index) => {
    clock.advance(atMs - clock.now());
    return engines[index % instances]!.check(resource, attributes);
  });
  clock.advance(1_000);
  const refused = (await Promise.all(decisions)).filter(
    ({ rule, allowed }) => !allowed && rule === 'draft',
  );
  return { recorded, share: refused.length / requests.length };
}

const preview = (rule, recorded, rules = []) =>
  previewRule({ rule, rules, replaces: rule.name, keySecret: 'secret' }, recorded, pace);

const spiky = (low, high) => (atMs) => (atMs % 2_500 < 400 ? high : low);
const manyUsers = (dice) => `u${Math.floor(dice * 300)}`;
const SHAPES = {
  'steady, whole': [traffic(8, () => 300), 1, 240, 5],
  'spiky, whole': [traffic(8, spiky(100, 1_500)), 1, 240, 5],
  'steady, sampled': [traffic(8, () => 3_000, manyUsers), 3, 2_000, 5],
  'spiky, sampled': [traffic(8, spiky(1_000, 8_000), manyUsers), 3, 1_500, 5],
} as const;

describe.each(Object.entries(SHAPES))('%s traffic', (shape, [requests, instances, all, each]) => {
  const recording = send(requests, [], { instances });

  it.each([
    { limit: all },
    { limit: all, algorithm: 'sliding-window' },
    { limit: each, by: ['user'] },
    { limit: each, by: ['user'], algorithm: 'fixed-window' },
  ])('is previewed within 3 points under %j', async (fields) => {
    const rule = ruleOf({ ...fields, scope: 'cluster' });
    const result = await preview(rule, (await recording).recorded);
    const { share } = await send(requests, [rule], { trace: false });
    expect(result).toMatchObject({ outcome: 'estimate', basis: { instances } });
    expect(result.basis.records < requests.length * 0.7).toBe(shape.endsWith('sampled'));
    expect(share).toBeGreaterThan(0.05);
    expect(Math.abs(result.refusedShare - share)).toBeLessThan(0.03);
  });
});

describe('preview', () => {
  const calm = traffic(5, () => 200);

  it.each([
    ['each instance counts alone', { limit: 50, scope: 'instance' }, 2],
    [
      'a queue absorbs bursts',
      { limit: 150, algorithm: 'leaky-bucket', queue: { maxWait: '200ms' } },
      1,
    ],
    [
      'overrides spare some',
      { limit: 2, by: ['user'], overrides: [{ match: { user: 'u1*' }, limit: 99 }] },
      1,
    ],
  ])('agrees with what happens when %s', async (_, fields, instances) => {
    const rule = ruleOf(fields);
    const { recorded } = await send(calm, [], { instances });
    const { share } = await send(calm, [rule], { instances });
    expect(share).toBeGreaterThan(0.1);
    expect((await preview(rule, recorded)).refusedShare).toBeCloseTo(share, 2);
  });

  it('charges nothing for what an earlier rule refused', async () => {
    const ban = { name: 'ban', kind: 'access', action: 'deny', match: { user: 'u1*' } };
    const rule = ruleOf({ limit: 100 });
    const { recorded } = await send(calm, [ban]);
    const { share } = await send(calm, [ban, rule]);
    expect((await preview(rule, recorded, [ban])).refusedShare).toBeCloseTo(share, 2);
  });

  it('suggests a limit that refuses nothing, and warns of a rule that matches nothing', async () => {
    const { recorded } = await send(calm, []);
    const { suggestion } = await preview(ruleOf({ limit: 1, by: ['user'] }), recorded);
    const algorithm = 'fixed-window';
    expect(
      (await send(calm, [ruleOf({ limit: suggestion.limit, by: ['user'], algorithm })])).share,
    ).toBe(0);
    expect(suggestion.limit).toBeLessThan(25);
    const typo = ruleOf({ limit: 1, match: { resource: 'apii' } });
    expect(await preview(typo, recorded)).toMatchObject({ outcome: 'no-match' });
  });

  it('suggests no higher a limit for the sake of a key that has an override', async () => {
    const requests = calm.map((each, index) => (index % 2 ? each : { ...each, user: 'whale' }));
    const overrides = [{ match: { user: 'whale' }, limit: 500 }];
    const rule = ruleOf({ limit: 1, by: ['user'], overrides });
    const { suggestion } = await preview(rule, (await send(requests, [])).recorded);
    expect(suggestion.limit).toBeLessThan(25);
  });

  it('says when the recording cannot answer', async () => {
    const doubtOf = async (fields, { recorded }) => (await preview(ruleOf(fields), recorded)).doubt;
    const recording = await send(calm, []);
    expect(await doubtOf({ limit: 1 }, { recorded: [] })).toBe('no-traffic');
    expect(await doubtOf({ limit: 1, by: ['tenant'] }, recording)).toBe('not-recorded');
    expect(await doubtOf({ limit: 1, per: '1h' }, recording)).toBe('short-trace');
    expect(await doubtOf({ limit: 1 }, await send(calm, [], { trace: false }))).toBe('thin-sample');
    const thin = await send(
      traffic(4, () => 2_000, manyUsers),
      [],
      { fleet: 10_000 },
    );
    expect(await doubtOf({ limit: 5, by: ['user'] }, thin)).toBe('thin-sample');
  });

  it('never answers wrongly for a heavy key, whichever way the sample falls', async () => {
    const doubts = new Set();
    for (const [name, limit] of [
      ['bot', 5],
      ['whale', 900],
      ['crawler', 300],
    ] as const) {
      const requests = traffic(
        4,
        () => 3_000,
        (dice) => (dice < 0.3 ? name : `u${Math.floor(dice * 3_000)}`),
      );
      const rule = ruleOf({ limit, by: ['user'], algorithm: 'fixed-window' });
      for (const fleet of [1, 6]) {
        const result = await preview(rule, (await send(requests, [], { fleet })).recorded);
        const { share } = await send(requests, [rule], { trace: false });
        doubts.add(result.doubt);
        if (!result.doubt) expect(Math.abs(result.refusedShare - share)).toBeLessThan(0.03);
      }
    }
    expect(doubts).toEqual(new Set([undefined, 'heavy-keys']));
  });

  it('records credentials only as hashes, which literals still match', async () => {
    const named = ruleOf({ limit: 1e6, by: ['header.x-api-key'] });
    const requests = calm.map(({ atMs, user }) => ({
      atMs,
      'header.x-api-key': `sk-${user}`,
      path: '/reset/0123456789abcdef0123?email=ada',
      note: 'unrelated',
    }));
    const { recorded } = await send(requests, [named]);
    expect(JSON.stringify(recorded)).not.toMatch(/sk-u|0123456789abcdef|email|unrelated/);
    const match = { 'header.x-api-key': 'sk-u7', path: '/reset/0123456789abcdef0123' };
    const { matched } = await preview(ruleOf({ limit: 1, match }), recorded);
    expect(matched).toBe(calm.filter(({ user }) => user === 'u7').length);
    const pattern = ruleOf({ limit: 1, match: { 'header.x-api-key': 'sk-*' } });
    expect((await preview(pattern, recorded)).doubt).toBe('not-recorded');
  });

  it('looks at a bounded number of requests, and sends a bounded number of records', () => {
    const engine = new Engine({ clock: new ManualClock(), trace: true });
    engine.instances = 10_000;
    engine.apply({ policy: { rules: [ruleOf({ limit: 1e9 })] }, keySecret: 'secret' });
    for (let index = 0; index < 12_000; index++) engine.check('api', { user: `u${index}` });
    expect(engine.recording).toBe(false);
    const { trace } = engine.drain();
    expect(trace!.seen).toBe(10_000);
    expect(JSON.parse(trace!.rows).length).toBeLessThanOrEqual(61);
  });
});
