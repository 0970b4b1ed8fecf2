import { expect, test } from 'vitest';
import { histogramOf, report, resource } from '../../../test/reports';
import { mergeReports } from '../../metrics/merge-reports';
import { Seconds } from '../../metrics/series/seconds';
import { refusersAt } from './own-errors';
import { readTrigger } from './reading';

const calls = (count, ms, more = {}, name = 'GET /') =>
  resource(name, { admitted: count, latency: histogramOf(Array(count).fill(ms)), ...more });

/** `history` has the resources of each second, oldest first; null is a second with no report. */
function read(trigger, history, members = [], refusers?) {
  const all = new Seconds();
  const arrivals = history.flatMap((resources, second) => {
    const secondMs = second * 1_000;
    if (!resources) return [];
    return { service: 's', instance: 'i', secondMs, report: report(0, secondMs, { resources }) };
  });
  for (const slice of mergeReports(arrivals, all).slices) all.open('s').add(slice);
  const secondMs = (history.length - 1) * 1_000;
  return readTrigger(trigger, { secondMs, seconds: all.read('s'), members, refusers });
}

const p99 = { kind: 'p99', above: '200ms' };
const errors = { kind: 'error-rate', above: '10%' };
const qps = { kind: 'qps', above: 50 };
const refusals = { refused: 1_000, unavailable: 1_000, refusedBy: [['preset.level-1', 1_000]] };
const outbound = calls(5, 900, { direction: 'outbound' }, 'payments');

test.each([
  ['slow calls', p99, [[calls(10, 300)]], 'above'],
  ['quick calls', p99, [[calls(10, 100)]], 'calm'],
  ['a quiet second after slow calls', p99, [[calls(1, 300)], []], 'lingering'],
  ['slow calls long ago', p99, [[calls(1, 300)], ...Array(10).fill([])], 'calm'],
  ['no report', p99, [[calls(10, 300)], null], 'missing'],
  ['calls that never end', p99, [[resource('GET /', { admitted: 9, inFlight: 9 })]], 'missing'],
  ['a slow dependency, in the total', p99, [[calls(10, 100), outbound]], 'calm'],
  ['a slow dependency, by name', { ...p99, resource: 'payments' }, [[outbound]], 'above'],
  ['2 errors in 10', errors, [[calls(10, 1, { errors: 2 })]], 'above'],
  ['1 error in 10', errors, [[calls(10, 1, { errors: 1 })]], 'calm'],
  ['errors among refusals', errors, [[calls(10, 1, { errors: 2, ...refusals })]], 'above'],
  ['51 a second', qps, [[calls(51, 1)], null, [calls(51, 1)]], 'above'],
  ['50 a second, and refusals', qps, [[calls(50, 1, refusals)]], 'calm'],
  ['nothing but refusals', errors, [[resource('GET /', refusals)]], 'calm'],
])('%s', (_, trigger, history, reading) => {
  expect(read(trigger, history)).toBe(reading);
});

test('CPU and event-loop delay are the mean of the instances', () => {
  const members = [
    { cpu: 1, eventLoopDelayMs: 300 },
    { cpu: 0.4, eventLoopDelayMs: 0 },
  ];
  expect(read({ kind: 'cpu', above: '69%' }, [], members)).toBe('above');
  expect(read({ kind: 'cpu', above: '71%' }, [], members)).toBe('calm');
  expect(read({ kind: 'event-loop-delay', above: '149ms' }, [], members)).toBe('above');
  expect(read({ kind: 'event-loop-delay', above: '151ms' }, [], members)).toBe('calm');
  expect(read({ kind: 'cpu', above: '1%' }, [], [])).toBe('missing');
});

test('an open breaker counts while calls reach it, unless an operator holds it', () => {
  const trigger = { kind: 'breaker-open', rule: 'pay' };
  const member = (more) => [
    { breakers: [{ rule: 'pay', resource: 'payments', state: 'open', held: false, ...more }] },
  ];
  const reached = [[resource('payments', { refused: 1, refusedBy: [['pay', 1]] })]];
  expect(read(trigger, reached, member())).toBe('above');
  expect(read(trigger, reached, member({ state: 'half-open' }))).toBe('above');
  expect(read(trigger, reached, member({ state: 'closed' }))).toBe('calm');
  expect(read(trigger, reached, member({ held: true }))).toBe('calm');
  expect(read(trigger, reached, member({ experiment: 'strict' }))).toBe('calm');
  expect(read(trigger, reached, member({ state: 'closed', openedAtMs: 0 }))).toBe('calm');
  expect(read({ ...trigger, resource: 'other' }, reached, member())).toBe('calm');
  expect(read(trigger, [[resource('payments', refusals)]], member())).toBe('calm');
  expect(read(trigger, reached, [])).toBe('missing');
});

test.each([
  ['fail their requests', 40, 'preset.level-1', 40, 'calm'],
  ['come from a limit that it lowered', 40, 'pool', 40, 'calm'],
  ['come with errors of another cause', 60, 'preset.level-1', 40, 'above'],
  ['have a fallback, while requests fail', 20, 'preset.level-1', 90, 'above'],
  ['are not its own', 40, 'other', 40, 'above'],
])('under a preset, refused outbound calls that %s', (_, failed, rule, refused, reading) => {
  const refusers = refusersAt([{ name: 'light', level: 1, rules: { pool: { limit: 1 } } }], 1);
  const second = [
    calls(100, 1, { errors: failed }),
    resource('db', { direction: 'outbound', refused, refusedBy: [[rule, refused]] }),
  ];
  expect(read(errors, [second, second], [], refusers)).toBe(reading);
});
