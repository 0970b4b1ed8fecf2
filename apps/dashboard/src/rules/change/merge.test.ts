import type { Rule } from '@spillway/contracts';
import { describe, expect, it } from 'vitest';
import { diffLines } from './diff-lines';
import { mergePolicies, withRule } from './merge';

const rate = (name: string, limit: number, more = {}): Rule => ({
  name,
  kind: 'rate',
  limit,
  per: '1s',
  ...more,
});
const merge = (base: Rule[], mine: Rule[], theirs: Rule[]) => {
  const { merged, conflicts } = mergePolicies({ rules: base }, { rules: mine }, { rules: theirs });
  return { rules: merged.rules, conflicts };
};
const [a, b, c] = [rate('a', 1), rate('constructor', 1), rate('1', 1)];

describe('mergePolicies', () => {
  it('keeps the schedules of both sides, and names one that both changed', () => {
    const one = (name, factor) => ({ name, factor });
    const sides = [[one('a', 1)], [one('a', 2), one('b', 2)], [one('a', 3), one('c', 2)]];
    const { merged, conflicts } = mergePolicies(...sides.map((schedules) => ({ schedules })));
    expect(merged.schedules.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
    expect(conflicts).toEqual(['schedule a']);
  });

  it('keeps the features, presets and experiments of both sides', () => {
    const side = (features, light, experiments) => ({
      features,
      presets: [{ name: 'light', level: 1, ...light }],
      experiments: experiments.map((name) => ({ name })),
    });
    expect(
      mergePolicies(
        side({ a: true, b: true }, {}, []),
        side({ a: false, b: true }, { readOnly: true }, ['mine']),
        side({ a: true, c: 0 }, { recoverAfter: '5s' }, ['theirs']),
      ),
    ).toEqual({
      merged: {
        ...side({ a: false, c: 0 }, { readOnly: true, recoverAfter: '5s' }, ['mine', 'theirs']),
        rules: [],
      },
      conflicts: ['the preset of level 1'],
    });
  });

  it('names any other part that both changed', () => {
    const sides = [1, 2, 3].map((n) => ({
      features: { a: n },
      scaleSignals: { up: { above: n } },
    }));
    expect(mergePolicies(...sides).conflicts).toEqual(['scaleSignals', 'feature a']);
  });

  it('keeps what each side changed, added and removed', () => {
    expect(merge([a, b], [rate('a', 2), b], [a, c])).toEqual({
      rules: [rate('a', 2), c],
      conflicts: [],
    });
  });

  it('names a rule that both changed, and keeps their other fields', () => {
    expect(
      merge(
        [rate('a', 1, { burst: 3 })],
        [rate('a', 2)],
        [rate('a', 9, { burst: 3, mode: 'shadow' })],
      ),
    ).toEqual({
      rules: [rate('a', 2, { mode: 'shadow' })],
      conflicts: ['a'],
    });
  });

  it('names a rule that one side removed and the other changed', () => {
    expect(merge([a], [], [rate('a', 2)]).conflicts).toEqual(['a']);
    expect(merge([a], [rate('a', 2)], []).conflicts).toEqual(['a']);
  });

  it('sees no conflict in the same change', () => {
    expect(merge([a], [rate('a', 2)], [rate('a', 2)]).conflicts).toEqual([]);
  });

  it('does not mix the fields of two kinds', () => {
    expect(merge([a], [rate('a', 2)], [{ name: 'a', kind: 'breaker' }]).rules).toEqual([
      rate('a', 2),
    ]);
  });

  it('keeps their order of rules unless I changed the order', () => {
    expect(merge([a, b, c], [a, b, c], [c, b, a]).rules).toEqual([c, b, a]);
    expect(merge([a, b], [b, a], [a, b, c]).rules).toEqual([b, a, c]);
    expect(merge([a, c], [a, b, c], [a, c]).rules).toEqual([a, b, c]);
  });
});

it('withRule renames in place, adds last and removes', () => {
  expect(withRule({ rules: [a, b] }, 'a', c).rules).toEqual([c, b]);
  expect(withRule({}, undefined, c).rules).toEqual([c]);
  expect(withRule({ rules: [a, b] }, 'a').rules).toEqual([b]);
});

it('diffLines folds a long list around the one value that changed', () => {
  const values = Array.from({ length: 10_000 }, (_, index) => `u${index}`);
  const lines = diffLines(values, values.with(5_000, 'new'));
  expect(lines.filter(({ sign }) => sign !== ' ')).toEqual([
    { sign: '…', text: '4984 unchanged lines' },
    { sign: '-', text: '- u5000' },
    { sign: '+', text: '- new' },
    { sign: '…', text: '4983 unchanged lines' },
  ]);
});
