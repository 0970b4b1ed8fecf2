import { parsePolicy } from '@spillway/contracts';
import { expect, it } from 'vitest';
import { rig } from '../../test/rig';

const POLICY = `
rules:
  - { name: search, kind: rate, match: { resource: search }, limit: 10, per: 1h }
  - { name: brake, kind: rate, match: { resource: export }, limit: 0, per: 1h, mode: off }
features:
  recommendations: true
  images: { value: high, cases: [{ match: { network: 2g }, value: tiny }] }
presets:
  - name: core-only
    level: 3
    readOnly: true
    refuse: [{ priority: low }]
  - name: protect-core
    level: 1
    features: { recommendations: false }
    rules: { search: { limit: 4 }, brake: { mode: enforce } }
    except: { tier: vip }
  - name: reduce-quality
    level: 2
    features: { images: low }
    rules: { search: { burst: 6 } }
    except: { tier: staff }
`;

function service() {
  const timeline = rig([]);
  const policy = parsePolicy(POLICY);
  const degrade = (level, expiresAtMs?) => {
    const patch = { degradation: { preset: 'any', level, automatic: false } };
    const state = { id: 'd', kind: 'degradation', owner: 'admin', reason: 'load', sinceMs: 0 };
    timeline.engine.apply({ policy, live: level ? [{ ...state, patch, expiresAtMs }] : [] });
  };
  degrade(0);
  return { ...timeline, degrade };
}

const vip = { tier: 'vip' };

it('gives each level its features and those below, sparing only where a preset says', () => {
  const { engine, degrade } = service();
  const values = (attributes?) =>
    ['recommendations', 'images'].map((name) => engine.feature(name, attributes));
  expect([values(), values({ network: '2g' })]).toEqual([
    [true, 'high'],
    [true, 'tiny'],
  ]);
  degrade(1);
  expect([values(), values(vip)]).toEqual([
    [false, 'high'],
    [true, 'high'],
  ]);
  degrade(3);
  expect([values(), values(vip), values({ tier: 'staff' })]).toEqual([
    [false, 'low'],
    [true, 'low'],
    [false, 'high'],
  ]);
  expect([engine.level, engine.feature('constructor')]).toEqual([3, undefined]);
});

it('changes rules on the same counters, and keeps what was spent through recovery', () => {
  const { degrade, passes } = service();
  expect([passes(1, {}, 'search'), passes(2, {}, 'export')]).toEqual([1, 2]);
  degrade(1);
  expect([passes(9, {}, 'search'), passes(1, vip, 'search')]).toEqual([3, 1]);
  expect([passes(2, {}, 'export'), passes(2, vip, 'export')]).toEqual([0, 2]);
  degrade(2);
  expect([passes(9, { tier: 'staff' }, 'search'), passes(9, vip, 'search')]).toEqual([0, 1]);
  degrade(0);
  expect(passes(9, {}, 'search')).toBe(4);
});

it('refuses listed requests and writes with a 503, until the expiry', () => {
  const { engine, clock, degrade, check, enter } = service();
  degrade(3, clock.wall() + 60_000);
  expect(check({ priority: 'low', ...vip })).toMatchObject({
    ...{ allowed: false, reason: 'degraded', rule: 'preset.level-3', retryAfterMs: 60_000 },
  });
  const allowed = [{ method: 'GET' }, { method: 'post' }, { write: true }, {}].map(
    (a) => check(a).allowed,
  );
  expect(allowed).toEqual([true, false, false, true]);
  expect(check({ method: 'POST' }, 'api', { direction: 'outbound' }).allowed).toBe(true);
  expect(enter({ priority: 'low' }, 'GET /healthz', { probe: true }).allowed).toBe(true);
  expect(engine.drain().resources[0]).toMatchObject({ refused: 3, unavailable: 3 });
  clock.advance(60_000);
  expect([engine.level, check({ method: 'POST' }).allowed]).toEqual([0, true]);
});

it.each([
  ['level: 2', 'level: 1', /presets\[2\].level: another preset has the level 1/],
  ['search: { limit: 4 }', 'serch: { limit: 4 }', /line 16.*no rule named "serch"/],
  ['search: { limit: 4 }', 'search: { per: 1s }', /would start the rule afresh/],
  ['search: { limit: 4 }', 'search: { timeout: 1s }', /a rate rule has no "timeout"/],
  ['{ images: low }', '{ image: low }', /give "image" its normal value/],
  [
    'readOnly: true',
    'triggers: [{ kind: breaker-open, rule: search }]',
    /no breaker named "search"/,
  ],
  ['readOnly: true', 'triggers: [{ kind: p99, above: 200 }]', /a bare number is ambiguous/],
  ['name: brake', 'name: sla.brake', /for generated rules/],
  ['cases:', 'case:', /did you mean "cases"/],
])('refuses %j as %j', (from, to, message) => {
  expect(() => parsePolicy(POLICY.replace(from, to))).toThrow(message);
});
