import { RECOVERY_LIMIT_MS } from '@spillway/contracts';
import { expect, test } from 'vitest';
import { histogramOf } from '../../test/reports';
import { emptyCell } from '../metrics/series/cell';
import { toText } from '../metrics/series/cell-text';
import { TOTAL } from '../metrics/series/series-name';
import { figuresOf, judge } from './steady-state';
import { follow, openTrace } from './trace';

const cell = (calls, figures = {}, ms = 10) => ({
  ...emptyCell(),
  latency: histogramOf(Array(calls).fill(ms)),
  ...figures,
});

test.each([
  [{ availability: '99.9%' }, cell(1_000, { errors: 1 }), 'holding'],
  [{ availability: '99.9%' }, cell(1_000, { errors: 1, unavailable: 1 }), 'broken'],
  [{ availability: '99%' }, cell(10, { refused: 90 }), 'holding'],
  [{ availability: '99%' }, cell(0, { unavailable: 5 }), 'broken'],
  [{ availability: '99%' }, cell(0, { admitted: 50, inFlight: 50 }), 'unknown'],
  [{ errorRate: '0%' }, cell(10), 'holding'],
  [{ errorRate: '10%' }, cell(10, { errors: 1 }), 'holding'],
  [{ errorRate: '10%' }, cell(10, { errors: 2 }), 'broken'],
  [{ errorRate: '10%' }, cell(0, { unavailable: 5 }), 'unknown'],
  [{ p99: '100ms', availability: '50%' }, cell(10, {}, 120), 'broken'],
])('%o, case %#', (steady, seen, verdict) => {
  expect(judge(steady, figuresOf(seen)).is).toBe(verdict);
});

/** A second a character: `.` is healthy, `x` fails, a space has no report. The drill runs 2.5 to 5.5 s. */
function play(story, { closedFromMs = 0, untilMs = story.length * 1_000 } = {}) {
  const at = (atMs) => {
    const mark = story[atMs / 1_000] ?? ' ';
    const text = toText(cell(10, { errors: mark === 'x' ? 10 : 0 }));
    return mark === ' ' ? undefined : new Map([[TOTAL, text]]);
  };
  const steady = { availability: '90%', window: '2s' };
  const trace = { ...openTrace(steady, { at }, 2_000), closedFromMs };
  return { trace, ...follow(trace, { steady, startMs: 2_500, endMs: 5_500 }, { at }, untilMs) };
}

test('recovery is timed from the end to the first whole window that holds', () => {
  expect(play('........')).toMatchObject({ finished: true, recoveryMs: 0 });
  expect(play('........').breach).toBeUndefined();
  expect(play('.......').finished).toBe(false);
  expect(play('...xxxxx.x..')).toMatchObject({
    breach: 'Availability of the service was 50%, below 90%',
    recoveryMs: 4_500,
    trace: { before: { availability: 1, calls: 20 }, after: { availability: 1, calls: 20 } },
  });
});

test('a service has not recovered while a breaker is open, or nothing is known', () => {
  expect(play('............', { closedFromMs: 9_000 }).recoveryMs).toBe(3_500);
  const silent = play('.....', { untilMs: 2 * RECOVERY_LIMIT_MS });
  expect(silent).toMatchObject({ finished: true, holds: false, trace: { after: null } });
  expect(silent.recoveryMs).toBeUndefined();
  expect(silent.trace.points).toHaveLength(5);
});
