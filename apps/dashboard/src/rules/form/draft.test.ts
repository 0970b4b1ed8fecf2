import { toYaml, validateRule } from '@spillway/contracts';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkRule, readDraft } from '../editor/check-text';
import { readValues, toConditions, toMatch } from './conditions';
import { inFieldOrder, newDraft, readCount, withKind, withValue } from './draft';

const RATE = {
  name: 'r',
  kind: 'rate',
  match: { path: '/a', version: '1.10', shard: [7, true] },
  limit: 5,
  per: '1m',
  burst: 9,
  by: ['user'],
  scope: 'instance',
  overrides: [{ match: { tier: 'vip' }, limit: 50 }],
};

describe('a draft', () => {
  it('keeps every other field through a change, also one the form does not know', () => {
    const changed = withValue({ ...RATE, typo: 1 }, ['overrides', 0, 'limit'], 60) as object;
    expect(readDraft(toYaml(inFieldOrder(changed)))).toEqual({
      ...RATE,
      typo: 1,
      overrides: [{ match: { tier: 'vip' }, limit: 60 }],
    });
  });

  it('reads back from its text whatever is typed into an input', () => {
    const typed = fc.oneof(
      fc.string(),
      fc.constantFrom('007', '1e3', 'true', 'null', '~', '*', '- a', '50%'),
    );
    const survives = fc.property(typed, (text) => {
      const draft = { name: text, match: { user: [text], [`a${text}`]: text } };
      expect(readDraft(toYaml(draft))).toEqual(draft);
    });
    fc.assert(survives, { seed: 1, numRuns: 200 });
  });

  it('loses a queue with its last field', () => {
    expect(
      withValue({ ...RATE, queue: { maxWait: '1s' } }, ['queue', 'maxWait'], undefined),
    ).toEqual(RATE);
  });

  it('takes a field whose parent has the wrong type', () => {
    expect(withValue({ queue: 'yes' }, ['queue', 'size'], 3)).toEqual({ queue: { size: 3 } });
  });

  it.each([
    ['0', 0],
    ['', undefined],
    ['1,000', '1,000'],
    ['1.5', '1.5'],
    ['-1', '-1'],
  ])('never guesses at the count "%s"', (text, value) => {
    expect(readCount(text)).toBe(value);
  });

  it.each(['concurrency', 'breaker', 'access'] as const)(
    'becomes a valid %s rule and comes back whole',
    (kind) => {
      const other = withKind(RATE, kind);
      expect(validateRule(other)).toMatchObject({ kind, name: 'r', match: RATE.match });
      expect(withKind({ ...other, name: 's' }, 'rate', RATE)).toEqual({ ...RATE, name: 's' });
    },
  );

  it('starts fleet-wide, under a free name, and with no limit chosen', () => {
    expect(newDraft('GET /orders/:id', ['get-orders-id'])).toEqual({
      name: 'get-orders-id-2',
      kind: 'rate',
      match: { method: 'GET', path: '/orders/:id' },
      per: '1s',
      scope: 'cluster',
    });
    expect(newDraft('支付', [])).toMatchObject({ name: 'rule', match: { resource: '支付' } });
  });
});

describe('conditions', () => {
  it('give back the match that they were made from', () => {
    expect(toMatch(toConditions(RATE.match))).toEqual(RATE.match);
  });

  it('drop a blank row and lose no value of a repeated attribute', () => {
    const rows = [
      { attribute: 'user', values: 'a' },
      { attribute: '', values: [] },
      { attribute: 'user', values: ['b'] },
    ];
    expect(toMatch(rows)).toEqual({ user: ['a', 'b'] });
  });

  it('keep the types of old values, and new ones as text', () => {
    expect(readValues(['7', 'true', '007'], [7, true])).toEqual([7, true, '007']);
    expect(readValues(['a'], [])).toBe('a');
  });
});

describe('checkRule', () => {
  const issues = (text: string) => checkRule(text, 'shop', ['taken']).issues;

  it('gives each fault its field and line', () => {
    expect(issues('name: a\nkind: rate\nlimit: 1\nper: 5')).toMatchObject([
      { field: 'per', line: 4 },
    ]);
    expect(issues('name: a\nkind: rate\nlimit: 1\nper: 5s')).toMatchObject([{ field: 'scope' }]);
  });

  it('refuses a name that would replace another rule', () => {
    expect(issues('kind: breaker\nname: taken')).toMatchObject([{ field: 'name', line: 2 }]);
  });

  it.each(['', '- a', 'name: [', 'text'])('finds no fields in "%s"', (text) => {
    expect(readDraft(text)).toBeUndefined();
    expect(issues(text)).not.toEqual([]);
  });
});
