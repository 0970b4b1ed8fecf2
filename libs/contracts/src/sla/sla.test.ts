import { describe, expect, test } from 'vitest';
import {
  budgetLeft,
  burnRate,
  diffPolicies,
  meetsP99,
  parsePolicy,
  planSla,
  ruleSchema,
  SHIPPED_TEMPLATES,
  slaTerms,
  statedRules,
  templateIssue,
  triggerSchema,
  validatePolicy,
  withTemplate,
} from '..';

const core = { template: 'core', dailyQps: 1_000, peakQps: 2_000 };
const planOf = (sla, own?) => planSla(sla, slaTerms(sla)!, own);
const limits = (sla) => planOf(sla).rules.flatMap((rule) => ('limit' in rule ? rule.limit : []));

describe('the error budget', () => {
  // Each row is long division: the bad calls over the calls that the target allows to be bad.
  test.each([
    ['99.95%', 1_000_000, 0, 0, 1],
    ['99.95%', 1_000_000, 125, 0.25, 0.75],
    ['99.95%', 1_000_000, 500, 1, 0],
    ['99.95%', 10_000, 72, 14.4, -13.4],
    ['99.9%', 3_000_000, 1_500, 0.5, 0.5],
    ['99.9%', 40, 40, 1_000, -999],
    ['99%', 500, 30, 6, -5],
    ['99.9999%', 2e9, 2_000, 1, 0],
    ['99%', 0, 3, 100, -99],
    ['99%', 0, 0, null, null],
  ])('%s, %d calls, %d bad: burns at %s, leaves %s', (availability, total, bad, rate, left) => {
    expect(burnRate({ total, bad }, { availability })).toBe(rate);
    expect(budgetLeft({ total, bad }, { availability })).toBe(left);
  });

  test('P99 holds while at most one call in a hundred is slow', () => {
    const met = (timed, slow) => meetsP99({ timed, slow });
    expect([met(200, 2), met(200, 3), met(99, 1), met(0, 0)]).toEqual([true, false, false, null]);
  });
});

describe('the plan', () => {
  test('core gives three times the daily traffic, and slots for it at 200 ms', () => {
    expect(planOf(core)).toMatchObject({
      rules: [
        { name: 'sla.rate', limit: 3_000, per: '1s', scope: 'cluster' },
        { name: 'sla.concurrency', limit: 600, scope: 'cluster' },
        { name: 'sla.breaker', failureRate: '30%', match: { direction: 'outbound' } },
      ],
      breach: {
        level: 1,
        triggers: [
          { kind: 'p99', above: '200ms', for: '30s' },
          { kind: 'error-rate', above: '0.72%', for: '30s' },
        ],
      },
    });
  });

  test('the declared peak always passes, and a small service keeps some slots', () => {
    expect(limits({ ...core, peakQps: 5_000 })).toEqual([5_000, 1_000]);
    expect(limits({ ...core, dailyQps: 0.1, peakQps: 0.2 })).toEqual([1, 10]);
    const overrides = { burstMultiple: 1.1 };
    expect(limits({ ...core, dailyQps: 100, peakQps: 100, overrides })).toEqual([110, 22]);
  });

  test('is valid at the ends of every range', () => {
    const ends = [
      { p99: '1ms', availability: '50%', burstMultiple: 1 },
      { p99: '10m', availability: '99.9999%', burstMultiple: 100 },
    ];
    for (const { name: template } of SHIPPED_TEMPLATES) {
      for (const [index, terms] of ends.entries()) {
        const qps = [0.001, 1e7][index];
        const overrides = { ...terms, onBreach: 'level-2' };
        const { sla } = validatePolicy({
          sla: { template, dailyQps: qps, peakQps: qps, overrides },
        });
        const { rules, breach } = planOf(sla);
        expect(rules.map((rule) => ruleSchema.parse(rule))).toEqual(rules);
        expect(breach!.triggers.map((one) => triggerSchema.parse(one))).toHaveLength(2);
      }
    }
  });

  test('one rule can be overridden, also out of shadow', () => {
    const rules = { 'sla.rate': { limit: 7, mode: 'enforce' } };
    expect(planOf({ ...core, mode: 'shadow', overrides: { rules } }).rules).toMatchObject([
      { limit: 7, mode: 'enforce' },
      { limit: 600, mode: 'shadow' },
      { mode: 'shadow' },
    ]);
  });

  test('a pushed policy needs no template, and has its triggers once', () => {
    const terms = { ...SHIPPED_TEMPLATES[0]!.terms, burstMultiple: 4 };
    const presets = [{ name: 'light', level: 1, triggers: [{ kind: 'cpu', above: '90%' }] }];
    const policy = validatePolicy({ sla: { ...core, templateVersion: 2 }, presets });
    expect(statedRules(policy)).toEqual([]);
    const pushed = withTemplate(policy, { terms });
    expect(statedRules(pushed)[0]).toMatchObject({ limit: 4_000 });
    const kinds = ({ presets }) => presets[0].triggers.map(({ kind }) => kind);
    expect(kinds(pushed)).toEqual(['cpu', 'p99', 'error-rate']);
    expect(withTemplate(pushed)).toEqual(pushed);
    const shadow = { ...policy, sla: { ...policy.sla!, mode: 'shadow' as const } };
    expect(kinds(withTemplate(shadow, { terms }))).toEqual(['cpu']);
  });
});

describe('a declaration', () => {
  const head = 'sla:\n  template: core\n  dailyQps: 10\n';

  test.each([
    ['  peakQps: 5', 'line 4: sla.peakQps: must be at least dailyQps'],
    ['  peakQps: 20\n  overrides: { availability: 100% }', 'would leave no error budget'],
    ['  peakQps: 20\n  overrides: { p99: 200 }', 'a bare number is ambiguous'],
    ['  peakQps: 20\n  overrides: { rules: { rate: { limit: 1 } } }', 'generates only sla.rate'],
    ['  peakQps: 20\n  overrides: { rules: { sla.breaker: { limit: 1 } } }', 'has no "limit"'],
  ])('is refused for %j', (rest, message) => {
    expect(() => parsePolicy(head + rest)).toThrow(message);
  });

  test('lets presets name its rules', () => {
    const triggers = [{ kind: 'breaker-open', rule: 'sla.breaker' }];
    const presets = [{ name: 'light', level: 1, rules: { 'sla.rate': { limit: 1 } }, triggers }];
    expect(validatePolicy({ sla: core, presets }).presets).toEqual(presets);
    expect(() => validatePolicy({ presets })).toThrow('there is no rule named "sla.rate"');
  });

  test('cannot activate a level that has no preset', () => {
    const presets = [{ name: 'heavy', level: 2 as const }];
    expect(templateIssue({ sla: core, presets })?.message).toContain('no preset has that level');
    const overrides = { onBreach: 'level-2' as const };
    expect(templateIssue({ sla: { ...core, overrides }, presets })).toBeUndefined();
  });

  test('shows in a diff', () => {
    expect(diffPolicies({ sla: core }, { sla: { ...core, peakQps: 9_000 } })).toMatchObject([
      { section: 'sla', fields: [{ field: 'peakQps', before: 2_000, after: 9_000 }] },
    ]);
  });
});
