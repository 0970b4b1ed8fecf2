import { quantileMs, trafficReportSchema } from '@spillway/contracts';
import { expect, it } from 'vitest';
import { rig } from '../test/rig';

it('does not drain a shared limit for a user who is over their own', () => {
  const { passes } = rig([
    { limit: 10, per: '1h' },
    { limit: 2, per: '1h', by: ['user'] },
  ]);
  expect(passes(100, { user: 'greedy' })).toBe(2);
  expect(['a', 'b', 'c', 'd', 'e'].map((user) => passes(2, { user }))).toEqual([2, 2, 2, 2, 0]);
});

it('answers with the tightest rule, and the same on the short way as on the long', () => {
  const perUser = { limit: 3, per: '1m', by: ['user'] };
  const [short, long] = [rig([perUser]), rig([perUser, { limit: 10, per: '1m' }])];
  for (let n = 0; n < 5; n++) expect(long.check({ user: 'a' })).toEqual(short.check({ user: 'a' }));
  expect(long.check({ user: 'b' })).toEqual({
    ...{ allowed: true, rule: 'r0', reason: undefined, remaining: 2, retryAfterMs: 0 },
    ...{ limit: 3, perMs: 60_000, resetMs: 20_000 },
  });
});

it('applies access rules first, and lets `allow` bypass nothing', () => {
  const { check, passes } = rig([
    { limit: 1, per: '1h' },
    { kind: 'access', action: 'allow', only: { origin: 'web' }, except: { tier: 'staff' } },
  ]);
  expect(check({ origin: 'bot' })).toMatchObject({ allowed: false, rule: 'r1', reason: 'access' });
  expect(check({}).reason).toBe('access');
  expect(passes(3, { origin: 'web' })).toBe(1);
  expect(check({ tier: 'staff' }).reason).toBe('rate');
});

it('counts what a shadow rule would refuse, and refuses nothing', () => {
  const { engine, passes, check } = rig([{ limit: 2, per: '1h', mode: 'shadow' }]);
  expect(passes(5)).toBe(5);
  expect(engine.drain().rules).toMatchObject([{ passed: 2, refused: 0, shadowed: 3 }]);
  expect(check().rule).toBeUndefined();
});

it('leaves breakers and concurrency limits out of `check`', () => {
  expect(rig([{ kind: 'concurrency', limit: 0 }]).passes(3)).toBe(3);
});

it('holds a health probe only to access rules and rules that name its path', () => {
  const { enter, apply, engine } = rig([{ limit: 0, per: '1s', match: { path: '/*' } }]);
  const probe = () => enter({ path: '/healthz' }, 'GET /healthz', { probe: true });
  expect(probe().allowed).toBe(true);
  expect(engine.drain().resources).toEqual([]);
  apply([{ limit: 0, per: '1s', match: { path: '/healthz' } }]);
  expect(probe().reason).toBe('rate');
  apply([{ kind: 'access', action: 'deny' }]);
  expect(probe().reason).toBe('access');
});

it('charges each rule once when a permit is extended, and refunds all on a refusal', () => {
  const { enter, engine } = rig([
    { limit: 10, per: '1h' },
    { limit: 1, per: '1h', match: { user: '*' }, by: ['user'] },
  ]);
  expect(enter().extend({ user: 'a' })).toMatchObject({ allowed: true, rule: 'r1' });
  expect(enter().extend({ user: 'a' })).toMatchObject({ allowed: false, rule: 'r1' });
  const { resources, rules } = engine.drain();
  expect(resources).toMatchObject([{ admitted: 1, refused: 1, inFlight: 1 }]);
  expect(rules[0].passed).toBe(1);
});

it('leaves nothing reserved when reading an attribute throws', () => {
  const { enter } = rig([
    { limit: 1, per: '1h' },
    { kind: 'concurrency', limit: 5, by: ['user'] },
  ]);
  const attribute = () => {
    throw new Error('no session');
  };
  expect(() => enter({}, 'api', { source: { attribute } })).toThrow('no session');
  expect(enter().allowed).toBe(true);
});

it('reports traffic once, with refusals by rule and latency of admitted calls only', () => {
  const { engine, enter, clock } = rig([
    { limit: 0, per: '1s', match: { tier: 'free' } },
    { kind: 'concurrency', limit: 2 },
  ]);
  const [first] = [enter(), enter(), enter(), enter({ tier: 'free' }), enter()];
  clock.advance(40);
  first.settle('failure');
  first.settle('failure');
  const [report] = trafficReportSchema.parse(engine.drain()).resources;
  expect(report).toMatchObject({ admitted: 2, refused: 3, unavailable: 2, errors: 1, inFlight: 1 });
  expect(Object.fromEntries(report.refusedBy)).toEqual({ r0: 1, r1: 2 });
  expect(Math.abs(quantileMs(report.latency, 0)! / 40 - 1)).toBeLessThan(0.01);
  expect(engine.drain().resources).toMatchObject([{ admitted: 0, inFlight: 1, latency: [] }]);
});

it('counts resources past the limit under one name, and still applies rules to them', () => {
  const { engine, check, passes } = rig([{ limit: 1, per: '1h', match: { resource: 'late' } }]);
  for (let n = 0; n < 5_000; n++) check({}, `resource-${n}`);
  expect(passes(3, {}, 'late')).toBe(1);
  const { resources } = trafficReportSchema.parse(engine.drain());
  expect(resources).toHaveLength(2_001);
  expect(resources.at(-1)).toMatchObject({ resource: '(other)', admitted: 3_001, refused: 2 });
});

it('moves a charge to the key that an extended permit gets, and keeps its start time', () => {
  const { enter, engine, clock } = rig([{ limit: 1, per: '1h', by: ['user'] }]);
  const first = enter({ ip: '192.0.2.1' });
  clock.advance(900);
  expect(first.extend({ user: 'a' })).toMatchObject({ allowed: true });
  first.settle('success');
  expect(enter({ ip: '192.0.2.2' }).extend({ user: 'a' })).toMatchObject({ allowed: false });
  expect(enter({ ip: '192.0.2.1' }).extend({ user: 'b' })).toMatchObject({ allowed: true });
  expect(quantileMs(engine.drain().resources[0].latency, 1)).toBeCloseTo(900, -1.3);
});

it.each([{}, { except: { tier: 'none' } }])(
  'counts nested checks as outbound under %j',
  (extra) => {
    const { engine, check, passes } = rig([{ limit: 4, per: '1h', ...extra }]);
    expect(passes(1)).toBe(1);
    engine.nestChecks();
    expect(check({}, 'api', { direction: 'inbound' }).allowed).toBe(true);
    expect(passes(5)).toBe(2);
    expect(engine.drain().resources).toMatchObject([
      { direction: 'inbound', admitted: 2, refused: 0 },
      { direction: 'outbound', admitted: 2, refused: 3 },
    ]);
  },
);
