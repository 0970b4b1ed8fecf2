import { parsePolicy, PolicyError, toYaml } from '@spillway/contracts';
import { Spillway } from '@spillway/sdk';
import fc from 'fast-check';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { builtInFields, cases, damaged, FUZZ_TIMEOUT, garbled, traps } from './mutations';
import { exercise, POLICIES } from './samples';

const pristine = builtInFields();
afterEach(() => expect(builtInFields()).toBe(pristine));

/** The policy, or undefined after an error that says what is wrong and where. */
function read(text: string) {
  try {
    return parsePolicy(text);
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    expect(error.issues.length).toBeGreaterThan(0);
    for (const { line, message } of error.issues) {
      expect(line).toBeGreaterThan(0);
      expect(message).not.toMatch(/^$|call stack|Cannot read|is not a function|\[object /);
    }
    return undefined;
  }
}

test.each([
  ['value', damaged(POLICIES).map((policy) => JSON.stringify(policy))],
  ['text', garbled(POLICIES.flatMap((policy) => [toYaml(policy), JSON.stringify(policy)]))],
])(
  'a damaged %s is refused clearly, or reads back the same and runs',
  FUZZ_TIMEOUT,
  async (_, texts) => {
    const spillway = new Spillway({ policy: {} });
    onTestFinished(() => spillway.close());
    const outcomes = new Set();
    const property = fc.asyncProperty(texts, async (text) => {
      const policy = read(text);
      outcomes.add(policy !== undefined);
      if (!policy) return;
      expect(parsePolicy(toYaml(policy))).toEqual(policy);
      expect(parsePolicy(JSON.stringify(policy))).toEqual(policy);
      spillway.update(policy);
      await exercise(spillway);
    });
    await fc.assert(property, cases(200));
    expect(outcomes.size).toBe(2);
  },
);

test('a refused update leaves the last good rules in force', FUZZ_TIMEOUT, () => {
  const good = { rules: [{ name: 'closed', kind: 'access', action: 'deny', match: { a: 'b' } }] };
  const spillway = new Spillway({ policy: good });
  onTestFinished(() => spillway.close());
  const property = fc.property(damaged(POLICIES), (policy) => {
    try {
      spillway.update(policy);
      spillway.update(good);
    } catch (error) {
      if (!(error instanceof PolicyError)) throw error;
    }
    expect(spillway.check('work', { a: 'b' })).toMatchObject({ rule: 'closed' });
  });
  fc.assert(property, cases(200));
});

test('the samples are valid before they are damaged', () => {
  for (const policy of POLICIES) expect(parsePolicy(toYaml(policy))).toEqual(policy);
});

test('deep, circular and multiplying documents are refused', () => {
  for (const text of ['rules', 'features'].flatMap(traps)) expect(read(text)).toBeUndefined();
});
