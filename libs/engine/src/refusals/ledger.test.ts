import { expect, it } from 'vitest';
import { rig } from '../../test/rig';
import { keyForms } from './search-keys';

const ONE = { limit: 1, per: '1h', by: ['user'] };
const logged = (rules) => rig(rules, { refusalLog: true });
const countsOf = ({ rows }) => rows.map(({ key, count }) => [key, count]);

it('keeps one refusal beside a flood from another key, and counts both exactly', () => {
  const { engine, passes } = logged([ONE]);
  passes(20_001, { user: 'bot' });
  passes(2, { user: 'ada' });
  passes(20_000, { user: 'bot' });
  const { refusals } = engine.drain();
  expect(countsOf(refusals!)).toEqual([
    ['bot', 40_000],
    ['ada', 1],
  ]);
  expect(refusals!.dropped).toBe(0);
  expect(engine.drain().refusals).toBeUndefined();
});

it('is bounded under a flood of keys, says what it dropped, and leaves room for other rules', () => {
  const deny = { kind: 'access', action: 'deny', match: { resource: 'admin' } };
  const { engine, passes, check } = logged([ONE, deny]);
  engine.instances = 10_000;
  for (let index = 0; index < 5_000; index++) passes(2, { user: `u${index}` });
  check({ user: 'ada' }, 'admin');
  const { rows, dropped } = engine.drain().refusals!;
  expect([rows.length, dropped]).toEqual([25, 5_001 - 25]);
  expect(rows).toContainEqual(
    expect.objectContaining({ rule: 'r1', key: 'ada', reason: 'access' }),
  );
});

it('names the client under a rule without keys, in a form that a search finds', () => {
  const { engine, check } = logged([{ limit: 1, per: '1h' }]);
  for (const attributes of [{}, { user: 'ada' }, { ip: '2001:db8::1' }, {}]) check(attributes);
  const [user, address, nobody] = engine.drain().refusals!.rows.map(({ key }) => key);
  expect([user, nobody]).toEqual(['ada', '']);
  expect(keyForms('2001:DB8::2', 'secret')).toContain(address);
});

it('gives each refusal the revision that made it, and a credential as its hash', () => {
  const { engine, passes } = logged([]);
  const rule = { name: 'keys', kind: 'rate', ...ONE, by: ['apiKey'] };
  for (const revision of [1, 2]) {
    engine.apply({ policy: { rules: [rule] }, revision });
    passes(2, { apiKey: 'sk-123' });
  }
  const { rows } = engine.drain().refusals!;
  expect(rows.map(({ revision, count }) => [revision, count])).toEqual([
    [1, 1],
    [2, 2],
  ]);
  expect(rows[0]!.key).toMatch(/^~hash:/);
  expect(keyForms('sk-123', 'secret')).toContain(rows[0]!.key);
});

const TOKEN = 'Zq7RkP2mXw9LbT4vNc81';
it.each([
  [['path'], `/reset/${TOKEN}`, /^\/reset\/~hash:[\w-]{22}$/],
  [['path'], '/orders/17', /^\/orders\/17$/],
  [['path'], '/a@'.repeat(30), /^~hash:[\w-]{22}$/],
  [['query.code'], `${TOKEN}/x`, /^~hash:[\w-]{22}$/],
  [['query.code'], 'shoes', /^shoes$/],
  [['user', 'path'], '/invite/bo@example.com', /^ada@example.com\|\/invite\/~hash:[\w-]{22}$/],
])('keeps of the key %j %s only what cannot be a credential, and finds it', (by, value, shown) => {
  const { engine, passes } = logged([{ ...ONE, by }]);
  passes(2, { user: 'ada@example.com', [by.at(-1)]: value });
  const { refusals, rules } = engine.drain();
  const { key } = refusals!.rows[0]!;
  expect(key).toMatch(shown);
  expect(rules[0]!.topKeys).toEqual([[key, 1]]);
  expect(keyForms(value, 'secret')).toContain(key.split('|').at(-1));
});

it('records nothing unless asked to', () => {
  const { engine, passes } = rig([ONE]);
  passes(3, { user: 'ada' });
  expect(engine.drain()).not.toHaveProperty('refusals');
  expect(engine.recording).toBe(false);
});
