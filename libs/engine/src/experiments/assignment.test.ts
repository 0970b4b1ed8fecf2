import { COHORTS, validatePolicy } from '@spillway/contracts';
import { describe, expect, test } from 'vitest';
import { experimentRig, paused } from '../../test/experiment-rig';
import { Engine, ManualClock } from '..';
import { hashText } from './hash';

const RULE = { limit: 1_000, per: '1h' };
const users = Array.from({ length: 20_000 }, (_, n) => `user-${n}`);

function engineWith(policy, options = {}, live = []) {
  const engine = new Engine({ clock: new ManualClock(), ...options });
  engine.apply({ policy: validatePolicy(policy), live });
  return engine;
}

function treated(name, share, among = users) {
  const engine = engineWith({ experiments: [{ name, share }] });
  return among.filter((user) => engine.group(name, { user }) === 'treatment');
}

describe('assignment', () => {
  test('never changes between releases', () => {
    expect(['', 'a', 'user-1', 'üser-😀'].map((text) => hashText(text, 7))).toMatchInlineSnapshot(`
      [
        2092822293,
        802579315,
        -450371251,
        -932311643,
      ]
    `);
  });

  test.each([
    ['numbers', (n) => String(n)],
    ['numbers that step by 1,024', (n) => String(n * 1_024)],
    ['addresses', (n) => `${n.toString(36)}@example.com`],
  ])('takes its share of %s, and spreads it over the cohorts', (_, nameOf) => {
    const names = users.map((_, n) => nameOf(n));
    const chosen = treated('checkout', '20%', names);
    expect(Math.abs(chosen.length - 4_000)).toBeLessThan(200);
    const cohorts = new Array(COHORTS).fill(0);
    for (const name of chosen) cohorts[hashText(name, hashText('checkout', 0)) & (COHORTS - 1)]++;
    expect(Math.min(...cohorts)).toBeGreaterThan(80);
  });

  test('a greater share moves nobody out', () => {
    const wider = new Set(treated('checkout', '25%'));
    expect(treated('checkout', '5%').filter((user) => !wider.has(user))).toEqual([]);
    expect([treated('checkout', '0%').length, treated('checkout', '100%').length]).toEqual([
      0, 20_000,
    ]);
  });

  test.each(['test-2', 'test-3', 'tesu-1'])('test-1 is independent of %s', (other) => {
    const both = treated(other, '50%', treated('test-1', '50%'));
    expect(Math.abs(both.length - 5_000)).toBeLessThan(220);
  });

  test('a number is its text, and every attribute of `by` counts', () => {
    const engine = engineWith({
      experiments: [{ name: 'e', share: '50%', by: ['tenant', 'user'] }],
    });
    const groups = (tenant, text) =>
      users.slice(0, 64).map((_, n) => engine.group('e', { tenant, user: text ? `${n}` : n }));
    expect(groups('a', false)).toEqual(groups('a', true));
    expect(groups('a', true)).not.toEqual(groups('b', true));
  });

  test('forcing beats the share but not `match`, and control wins', () => {
    const force = { treatment: { user: ['ann', 'bob'] }, control: { tier: 'vip' } };
    const engine = engineWith({
      experiments: [{ name: 'e', share: '0%', match: { zone: 'eu' }, force }],
    });
    expect(engine.group('e', { user: 'ann', zone: 'eu' })).toBe('treatment');
    expect(engine.group('e', { user: 'ann', zone: 'eu', tier: 'vip' })).toBe('control');
    expect(engine.groups('api', { user: 'cy', zone: 'eu' })).toEqual({ e: 'control' });
    expect(engine.groups('api', { user: 'ann', zone: 'us' })).toEqual({});
    expect(engine.groups('api', { zone: 'eu' })).toEqual({});
  });

  test('`version` confines it, whatever a request says of itself', () => {
    const policy = { experiments: [{ name: 'e', share: '100%', version: '2.*' }] };
    const groupOn = (labels, version?) =>
      engineWith(policy, { labels }).group('e', { user: 'a', version });
    expect(groupOn({ version: '2.1' })).toBe('treatment');
    expect(groupOn({ version: '1.9' }, '2.1')).toBe('control');
    expect([groupOn({}), groupOn({}, '2.1')]).toEqual(['control', 'treatment']);
  });
});

describe('layers', () => {
  const degraded = {
    ...paused(),
    patch: { degradation: { preset: 'lean', level: 1, automatic: false } },
  };
  const sections = {
    features: { quality: 'high' },
    presets: [
      {
        name: 'lean',
        level: 1,
        features: { quality: 'low' },
        rules: { r0: { limit: 1 } },
        except: { tier: 'vip' },
      },
    ],
  };
  const experiment = { rules: { r0: { limit: 3 } }, features: { quality: 'medium' } };

  test('a preset wins over a treatment, and one that it spares keeps the treatment', () => {
    const { run, userIn, check, engine } = experimentRig({ ...RULE, by: ['user'] }, {}, sections);
    const seen = (request) => [check(request).limit, engine.feature('quality', request)];
    run(experiment);
    const [control, treatment] = [userIn('control'), userIn('treatment')];
    expect([seen(control), seen(treatment)]).toEqual([
      [1_000, 'high'],
      [3, 'medium'],
    ]);
    run(experiment, [degraded]);
    expect([seen(control), seen(treatment)]).toEqual([
      [1, 'low'],
      [1, 'low'],
    ]);
    expect(seen({ ...control, tier: 'vip' })).toEqual([1_000, 'high']);
    expect(seen({ ...treatment, tier: 'vip' })).toEqual([3, 'medium']);
    run(experiment, [paused()]);
    expect(seen(treatment)).toEqual([1_000, 'high']);
    expect(engine.group('trial-run', treatment)).toBe('control');
  });

  test('an access rule can be switched on for the treatment alone', () => {
    const { run, userIn, check } = experimentRig({ kind: 'access', action: 'deny', mode: 'off' });
    run({ rules: { r0: { mode: 'enforce' } } });
    expect([userIn('control'), userIn('treatment'), {}].map((who) => check(who).allowed)).toEqual([
      true,
      false,
      true,
    ]);
  });
});

describe('baggage', () => {
  const baggage = { trust: { ip: '10.0.0.0/8' } };
  const experiments = [{ name: 'e', share: '0%' }];
  const header = 'a=1;p=q, spillway.e = treatment;x , spillway.far=treatment,spillway.bad=x,b=%20';
  const from = (ip) => ({ user: 'ann', ip, 'header.baggage': header });

  test('a trusted colour decides the group and travels on', () => {
    const engine = engineWith({ experiments, baggage });
    const permit = engine.enter('api', from('10.1.2.3')) as never;
    expect([engine.group('e', permit), engine.group('far', permit)]).toEqual([
      'treatment',
      'treatment',
    ]);
    expect(engine.baggage(permit)).toBe(
      'a=1;p=q,b=%20,spillway.e=treatment,spillway.far=treatment',
    );
    expect(engine.baggage(permit, null)).toBe('spillway.e=treatment,spillway.far=treatment');
  });

  test.each([
    ['another caller', { experiments, baggage }, '192.0.2.1'],
    ['any caller, unless trust is set', { experiments }, '10.1.2.3'],
  ])('the colour of %s neither counts nor travels on', (_, policy, ip) => {
    const engine = engineWith(policy);
    expect([engine.group('e', from(ip)), engine.group('far', from(ip))]).toEqual([
      'control',
      'control',
    ]);
    expect(engine.baggage(from(ip))).toBe('a=1;p=q,b=%20,spillway.e=control');
  });

  test('a colour does not revive a paused experiment', () => {
    expect(
      engineWith({ experiments, baggage }, {}, [paused('e')]).group('e', from('10.1.2.3')),
    ).toBe('control');
  });

  test('a full header keeps its members, and an empty one is left out', () => {
    const engine = engineWith({ experiments });
    const full = `a=${'x'.repeat(8_185)}`;
    expect(engine.baggage({ user: 'ann' }, full)).toBe(full);
    expect(engine.baggage({}, 'spillway.e=treatment')).toBeUndefined();
  });
});
