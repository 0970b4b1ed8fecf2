import { describe, expect, test } from 'vitest';
import {
  haltedAfter,
  haltedShare,
  simulate,
  type Scenario,
} from '../../../test/experiment-traffic';
import { reach, shareInterval, worth } from './intervals';
import { Run, SPELL_MS } from './run';

const inTreatment = (own: number, other: number) => (call) => (call.treated ? own : other);

function judged(scenario: Scenario, seconds: number, guardrails?) {
  const run = new Run(0);
  const read = simulate(1, scenario);
  for (let second = 1; second <= seconds; second++) run.advance(second * 1_000, read);
  const { measures, ...rest } = run.judge(guardrails);
  const [errors, refusals, p50] = measures;
  return { ...rest, errors, refusals, p50 };
}

describe('checked every second, in 200 seeded runs', () => {
  test('identical groups are halted in under 5%, even with no allowance for small harms', () => {
    const guardrails = { errors: '0.0001%', refusals: '0.0001%', latency: '0.0001%' };
    expect(haltedShare(200, 60, { refusals: () => 0.03 }, guardrails)).toBeLessThan(0.05);
  });

  test('five times the errors are halted in at least 95%', () => {
    expect(haltedShare(200, 90, { errors: inTreatment(0.05, 0.01) })).toBeGreaterThanOrEqual(0.95);
  });
});

describe('nothing is blamed on the treatment', () => {
  const heavy = { share: 0.2, heavyPerS: 100, perS: 200 };

  test.each<[string, Scenario]>([
    ['whose calls fail', { errors: (call) => (call.heavy ? 1 : 0.001) }],
    ['who is refused', { refusals: (call) => (call.heavy ? 0.9 : 0) }],
    ['whose calls are slow', { ms: (call) => (call.heavy ? 400 : 40) }],
    ['whose calls are a little slow', { ms: (call) => (call.heavy ? 80 : 50), spread: 0 }],
  ])('for one heavy user %s', (_, scenario) => {
    const { errors, refusals, p50 } = judged({ ...heavy, ...scenario }, 30);
    const looksHarmful = (one) => one.difference.value > one.tolerated;
    expect([errors, refusals, p50].some(looksHarmful)).toBe(true);
    expect(haltedShare(10, 30, { ...heavy, ...scenario })).toBe(0);
  });

  test('for having drawn more of the users whose calls always fail', () => {
    const errors = ({ user }) => Number(user % 20 === 0);
    expect(haltedShare(10, 40, { users: 400, share: 0.1, errors })).toBe(0);
  });

  test('for an outage that begins as it is ramped', () => {
    // Pooled over time, the treatment would seem to fail 18% of calls and the control 7%.
    const scenario: Scenario = {
      share: (second) => (second < 30 ? 0.05 : 0.5),
      errors: ({ second }) => (second < 30 ? 0.01 : 0.2),
      ms: ({ second }) => (second < 30 ? 20 : 200),
    };
    expect(haltedShare(10, 60, scenario)).toBe(0);
    expect(Math.abs(judged(scenario, 60).errors.difference.value)).toBeLessThan(0.015);
  });

  test('for the ways of its few users', () => {
    const scenario = { users: 40, share: 0.1, errors: inTreatment(1, 0) };
    expect(judged(scenario, 30)).toMatchObject({
      verdict: 'not-enough-data',
      explanation: expect.stringContaining('too few users'),
    });
  });

  test('when a group is missing from the data', () => {
    const { verdict, errors } = judged({ share: 1, errors: () => 1 }, 90);
    expect([verdict, errors.treatment]).toEqual(['not-enough-data', null]);
  });
});

test.each<[RegExp, Scenario]>([
  [/refuses \d+\.?\d*% of requests against 0%/, { refusals: inTreatment(0.3, 0) }],
  [/has a P50 of \d+ ms against 4\d/, { ms: inTreatment(120, 45) }],
  [/^The treatment has a P99/, { ms: (call) => (call.treated && call.luck < 0.1 ? 900 : 40) }],
])('other harms are found and named: %s', (words, scenario) => {
  expect(judged(scenario, 90)).toMatchObject({
    verdict: 'harmful',
    explanation: expect.stringMatching(words),
  });
});

test('a scraper in the control does not hide harm', () => {
  const refusals = ({ heavy, treated }) => (heavy ? 1 : treated ? 0.3 : 0);
  const { verdict, refusals: shown } = judged({ heavyPerS: 50, heavyIn: 'control', refusals }, 60);
  expect(shown.difference.low).toBeLessThan(0);
  expect(verdict).toBe('harmful');
});

test('verdicts grow firmer with data, and a harm that does not matter is none', () => {
  const scenario = { share: 0.5, refusals: inTreatment(0.02, 0), errors: () => 0 };
  expect(judged({ ...scenario, perS: 50 }, 1).verdict).toBe('not-enough-data');
  expect(judged(scenario, 2).verdict).toBe('undecided');
  expect(judged(scenario, 200).verdict).toBe('no-harm');
  expect(judged(scenario, 200, { refusals: '0.5%' }).verdict).toBe('harmful');
  expect(judged({ share: 0.5, errors: inTreatment(0.01, 0.05) }, 200).verdict).toBe('better');
});

test('a long good run does not drown a harm that starts late', () => {
  const lateS = (2 * SPELL_MS) / 1_000;
  const errors = ({ treated, second }) => (treated && second >= lateS ? 0.15 : 0.05);
  const { verdict, explanation, ...whole } = judged({ share: 0.5, perS: 60, errors }, lateS + 120);
  expect([verdict, whole.errors.finding]).toEqual(['harmful', 'no-harm']);
  expect(explanation).toContain('latest 15 minutes');
});

test('a quiet service, whose groups seldom share a second, is still compared', () => {
  const scenario = { share: 0.5, perS: 1, errors: inTreatment(0.5, 0.01) };
  expect(haltedAfter(1, 600, scenario)).toBeLessThan(400);
});

test('a stored run goes on as if it had never stopped', () => {
  const read = simulate(3, { perS: 5 });
  const [straight, first] = [new Run(0), new Run(0)];
  straight.advance(100_000, read);
  first.advance(41_000, read);
  const second = new Run(0, first.untilMs, first.store());
  second.advance(100_000, read);
  expect(second.store()).toBe(straight.store());
});

test('the formulas give what was worked out by hand', () => {
  // z² = 2 × (ln 2 + 2 ln 100) = 19.807, widened to 31 × (exp(19.807 / 31) − 1) = 27.73.
  expect(reach(200, 32, 0.01)).toBeCloseTo(5.266, 2);
  // Leaving each out moves 0.25 by −0.25 once and by 1/12 three times: V = 1/16.
  expect(worth([100, 0, 0, 0], [100, 100, 100, 100], 400)).toBeCloseTo(3);
  expect(shareInterval(0, 96, 2)).toMatchObject({ low: 0, high: expect.closeTo(0.04) });
});
