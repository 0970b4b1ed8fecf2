import {
  COHORT_REQUESTS,
  COHORT_SLOTS,
  histogramCount,
  trafficReportSchema,
} from '@spillway/contracts';
import { describe, expect, test } from 'vitest';
import { experimentRig, paused } from '../../test/experiment-rig';

const TOTAL = { limit: 100, per: '1h' };
const changing = (patch, share = '20%') => ({ share, rules: { r0: patch } });
/** The second takes the full pipeline. */
const PATHS = [{}, { except: { tier: 'none' } }];

describe.each(PATHS)('a limit with %j', (extra) => {
  describe.each(['token-bucket', 'fixed-window', 'sliding-window'])('%s', (algorithm) => {
    const rule = { ...TOTAL, algorithm, ...extra };

    test.each([
      [100, 80, 20],
      [50, 80, 10],
      [200, 80, 40],
    ])('a total with %i for the treatment is divided into %i and %i', (limit, first, second) => {
      const { run, userIn, passes } = experimentRig(rule);
      run(changing({ limit }));
      expect(passes(300, userIn('control'))).toBe(first);
      expect(passes(300, userIn('treatment'))).toBe(second);
    });

    test('starting, ramping, pausing and stopping give back no spent unit', () => {
      const { run, userIn, passes } = experimentRig(rule);
      expect(passes(70)).toBe(70);
      run(changing({}, '5%'));
      const treatment = userIn('treatment');
      expect(passes(99, treatment)).toBe(5);
      run(changing({}, '10%'));
      expect(passes(99, treatment)).toBe(5);
      run(changing({}, '10%'), [paused()]);
      expect(passes(5, treatment)).toBe(5);
      run(changing({}, '10%'));
      expect(passes(10, userIn('control'))).toBe(10);
      run();
      expect(passes(99, treatment)).toBe(5);
    });
  });

  test("a user's spending follows them into the treatment and out", () => {
    const { run, passes } = experimentRig({ ...TOTAL, by: ['user'], ...extra });
    const user = { user: 'ann' };
    passes(30, user);
    run(changing({ limit: 40 }, '100%'));
    expect(passes(99, user)).toBe(10);
    run();
    expect(passes(99, user)).toBe(60);
  });

  test('groups that share a key count apart, within its limit', () => {
    const { run, userIn, passes } = experimentRig({ ...TOTAL, by: ['tenant'], ...extra });
    run(changing({ limit: 30 }));
    const of = (group) => ({ ...userIn(group), tenant: 'acme' });
    expect([
      passes(50, of('control')),
      passes(99, of('treatment')),
      passes(99, of('control')),
    ]).toEqual([50, 30, 20]);
  });

  test('requests outside the experiment are held to the whole, and a refusal there costs no part', () => {
    const { run, userIn, passes, clock } = experimentRig({
      ...TOTAL,
      algorithm: 'sliding-window',
      ...extra,
    });
    run(changing({}));
    expect(passes(300)).toBe(100);
    clock.advance(1_800_000);
    expect(passes(50, userIn('treatment'))).toBe(0);
    clock.advance(2_100_000);
    expect(passes(50, userIn('treatment'))).toBe(20);
  });

  test('a rise is for the treatment alone, not for requests outside the experiment', () => {
    const { run, userIn, passes } = experimentRig({ ...TOTAL, ...extra });
    run(changing({ limit: 500 }));
    expect([passes(300), passes(300, userIn('treatment'))]).toEqual([100, 80]);
  });

  test('a treatment that may have nothing is told of no time to retry', () => {
    const { run, userIn, check } = experimentRig({ ...TOTAL, ...extra });
    run(changing({ limit: 0 }));
    expect(check(userIn('treatment'))).toMatchObject({ allowed: false, retryAfterMs: undefined });
  });

  test('a rule in shadow mode can be enforced on the treatment, whatever the others spend', () => {
    const { run, userIn, passes } = experimentRig({ ...TOTAL, mode: 'shadow', ...extra });
    run(changing({ mode: 'enforce' }));
    expect([{}, userIn('control'), userIn('treatment')].map((who) => passes(150, who))).toEqual([
      150, 150, 20,
    ]);
  });

  test('each user meets the limit of their group, as keys come and go and the share moves', () => {
    const { run, check, engine, clock } = experimentRig({
      limit: 9,
      per: '1s',
      by: ['user'],
      ...extra,
    });
    for (const [round, share] of ['20%', '70%', '70%', '10%'].entries()) {
      run(changing({ limit: 5 }, share));
      for (let n = 0; n < 400; n++) {
        const who = { user: `u${(n % 200) + round * 50}` };
        expect(check(who).limit).toBe(engine.group('trial-run', who) === 'treatment' ? 5 : 9);
        if (n === 99) clock.advance(60_000);
      }
    }
  });

  test('groups are reported, and the rule once', () => {
    const { run, userIn, passes, engine } = experimentRig({ ...TOTAL, ...extra });
    run(changing({}));
    passes(25, userIn('treatment'));
    passes(7, userIn('control'));
    passes(3);
    run();
    const { groups, resources } = trafficReportSchema.parse(engine.drain());
    expect(groups).toMatchObject([
      { experiment: 'trial-run', group: 'control', direction: 'inbound', admitted: 7, refused: 0 },
      { group: 'treatment', admitted: 20, refused: 5, refusedBy: [['r0', 5]] },
    ]);
    expect([groups[0].cohorts[0] % COHORT_SLOTS, groups[0].cohorts[1]]).toEqual([
      COHORT_REQUESTS,
      7,
    ]);
    expect(resources).toMatchObject([{ admitted: 30, refused: 5 }]);
    expect(engine.drain().groups).toBeUndefined();
    run(changing({}));
    passes(25, userIn('treatment'));
    expect(engine.drain().rules).toMatchObject([{ rule: 'r0', passed: 20, refused: 5 }]);
  });
});

test('no run of edits and traffic gets a window past its limit', () => {
  let seed = 1;
  const below = (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
  for (let round = 0; round < 20; round++) {
    const limit = 1 + below(60);
    const { run, passes } = experimentRig({
      limit,
      per: '1h',
      algorithm: 'sliding-window',
      ...PATHS[round % 2],
    });
    let admitted = 0;
    for (let step = 0; step < 40; step++) {
      const experiment = changing({ limit: below(limit + 1) }, `${below(101)}%`);
      if (below(3) === 0) run(below(4) === 0 ? undefined : experiment);
      admitted += passes(below(6), below(5) === 0 ? {} : { user: `u${below(99)}` });
    }
    expect(admitted).toBeLessThanOrEqual(limit);
  }
});

test('a cost that the rule allows can pass in a small group', () => {
  const { run, userIn, check } = experimentRig(TOTAL);
  run(changing({}, '5%'));
  expect(check(userIn('treatment'), 'api', { cost: 30 }).allowed).toBe(true);
  expect(check(userIn('treatment')).allowed).toBe(false);
  expect(check({}).remaining).toBe(69);
});

test("a treatment in shadow mode takes nothing from the control's part", () => {
  const { run, userIn, passes, engine } = experimentRig(TOTAL);
  run(changing({ mode: 'shadow' }));
  expect([passes(200, userIn('treatment')), passes(200, userIn('control'))]).toEqual([200, 80]);
  expect(engine.drain().rules).toMatchObject([{ passed: 100, shadowed: 180, refused: 120 }]);
});

test("slots held from before still count, and one group's queue delays only itself", async () => {
  const { run, userIn, enter } = experimentRig({
    kind: 'concurrency',
    limit: 4,
    queue: { maxWait: '1s' },
  });
  const early = enter();
  run(changing({}, '50%'));
  const [first] = [enter(userIn('treatment')), enter(userIn('treatment'))];
  const waiting = enter(userIn('treatment'));
  expect(waiting).toBeInstanceOf(Promise);
  expect(enter(userIn('control')).allowed).toBe(true);
  const pastWhole = enter(userIn('control'));
  expect(pastWhole).toBeInstanceOf(Promise);
  early.settle('success');
  expect((await pastWhole).allowed).toBe(true);
  first.settle('success');
  expect((await waiting).allowed).toBe(true);
});

test('a call that queues for its part and then for the total waits `maxWait` in all', async () => {
  const rule = { kind: 'concurrency', limit: 2, queue: { maxWait: '1s' } };
  const { run, userIn, enter, clock } = experimentRig(rule);
  run(changing({}, '50%'));
  const [first] = [enter(userIn('treatment')), enter()];
  let answer;
  void enter(userIn('treatment')).then((permit) => (answer = permit));
  const outsider = enter();
  await clock.run(700);
  first.settle('success');
  expect((await outsider).allowed).toBe(true);
  await clock.run(299);
  expect(answer).toBeUndefined();
  await clock.run(2);
  expect(answer?.allowed).toBe(false);
});

test('a rise for a share of 0% leaves the total as it is', () => {
  const { run, passes } = experimentRig(TOTAL);
  run({ ...changing({ limit: 500 }, '0%'), force: { treatment: { user: 'ann' } } });
  expect(passes(300, { user: 'ann' })).toBe(100);
});

test('a user who is learned late moves the call into their group', () => {
  const { run, userIn, enter, engine, clock } = experimentRig(TOTAL);
  run({});
  const permit = enter(userIn('control'));
  permit.extend(userIn('treatment'));
  clock.advance(40);
  permit.settle('failure');
  const { groups } = engine.drain();
  expect(groups).toMatchObject([{ group: 'treatment', admitted: 1, errors: 1 }]);
  expect(histogramCount(groups[0].latency)).toBe(1);
});

describe.each(PATHS)('a breaker with %j', (extra) => {
  function breakerRig() {
    const base = experimentRig({ kind: 'breaker', minimumCalls: 4, ...extra });
    const call = (attributes, fails = false) =>
      base.engine
        .guard('pay', () => (fails ? Promise.reject(new Error('down')) : 'ok'), { attributes })
        .catch((error) => error.name);
    return { ...base, call };
  }

  test('opens for the treatment alone, by its own settings', async () => {
    const { run, userIn, call, engine } = breakerRig();
    run(changing({ minimumCalls: 2 }));
    const [control, treatment] = [userIn('control'), userIn('treatment')];
    for (const who of [control, control, treatment, treatment]) await call(who, true);
    expect([await call(control), await call(treatment)]).toEqual(['ok', 'RefusedError']);
    const { breakers, groups } = engine.drain();
    expect(breakers).toMatchObject([
      { state: 'open', cause: expect.stringContaining('trial-run') },
    ]);
    expect(groups).toMatchObject([
      { group: 'control', direction: 'outbound', admitted: 3, errors: 2 },
      { group: 'treatment', admitted: 2, errors: 2, refused: 1, unavailable: 1 },
    ]);
    run();
    expect(await call(treatment)).toBe('ok');
  });

  test('that is open stays so when an experiment starts', async () => {
    const { run, userIn, call } = breakerRig();
    for (let n = 0; n < 4; n++) await call({}, true);
    run(changing({}));
    expect(await call(userIn('treatment'))).toBe('RefusedError');
  });
});
