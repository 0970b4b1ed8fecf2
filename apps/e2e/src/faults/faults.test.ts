import { join } from 'node:path';
import { tempDir } from '@spillway/testbed';
import { beforeAll, describe, expect, test } from 'vitest';
import { judge } from './checkers';
import { MB } from './checkers/memory';
import { emptyHistory, type History } from './history';
import { PLANTS } from './plants';
import { faultRun } from './run';
import { summarize } from './summary';

let clean: History, planted: History;
beforeAll(async () => {
  const run = (plants) => faultRun({ seed: 1, forMs: 0, path: join(tempDir(), 'history'), plants });
  [clean, planted] = await Promise.all([run([]), run(Object.keys(PLANTS))]);
}, 600_000);

const outcomes = (history) => judge(history).map(({ findings }) => findings.outcome);
const breachesOf = (promise, history) => judge(history)[promise - 1].findings.breaches.join('\n');

function doctored(doctor: (history: History) => unknown) {
  const history = structuredClone(clean);
  doctor(history);
  return history;
}

test('a short run keeps every promise', () => {
  expect(outcomes(clean), summarize(clean, judge(clean))).toEqual(Array(7).fill('kept'));
});

test.each([
  ['lost-cache', 1, 'admitted a call that its rules deny'],
  ['forgetful-store', 2, 'over its bound'],
  ['lost-audit', 3, 'has 0 audit entries'],
  ['forgetful-store', 4, 'the fleet had spent'],
  ['leak', 7, "the replica's heap grew"],
])('the plant %s breaks promise %i', (_plant, promise, breach) => {
  expect(breachesOf(promise, planted), summarize(planted, judge(planted))).toContain(breach);
});

describe('a doctored history', () => {
  const lastTick = (h) => h.tick.findLast(({ budget }) => budget);
  const calm = (h) => h.figures.find((figures) => figures.calm);
  const acknowledged = (h) => h.edit.find(({ revision }) => revision);
  /** Adds `admitted` admissions at one moment, in the middle of a window after the run. */
  const burst =
    (rule, admitted, withoutStore = false) =>
    (h) => {
      const fromMs = Math.ceil(h.tick.at(-1).atMs / 1_000) * 1_000 + 10_500;
      h.calls.push({
        ...h.calls[0],
        rule,
        made: admitted,
        admitted,
        withoutStore,
        fromMs,
        toMs: fromMs,
      });
    };
  /** Twenty minutes of samples, from a function of the minute that gives megabytes. */
  const series =
    (process, heap, rss = () => 200) =>
    (h) => {
      h.memory = h.memory.filter((sample) => sample.process !== process);
      for (let minute = 0; minute <= 20; minute += 1 / 12) {
        const [heapBytes, rssBytes] = [heap(minute) * MB, rss(minute) * MB];
        h.memory.push({ process, pid: 1, atMs: minute * 60_000, heapBytes, rssBytes });
      }
    };
  const filling = (minute) => 60 + Math.min(minute, 15);

  // prettier-ignore
  test.each([
    [1, 'rules deny', (h) => (lastTick(h).denied = false)],
    [1, 'unanswered', (h) => (lastTick(h).waitedTicks = 31)],
    [1, 'went back', (h) => (lastTick(h).revision = 1)],
    [1, 'crashed', (h) => (h.exit[0].cause = 'none')],
    [1, 'kept alive', (h) => h.lingered.push(h.exit[0])],
    [2, 'local-bucket reached 11', burst('local-bucket', 11)],
    [2, 'local-fixed reached 21', burst('local-fixed', 21)],
    [2, 'local-sliding reached 21', burst('local-sliding', 21)],
    [2, 'fleet-bucket reached 31', burst('fleet-bucket', 31)],
    [2, 'fleet-exact reached 21', burst('fleet-exact', 21)],
    [2, 'fleet-fixed reached 41', burst('fleet-fixed', 41, true)],
    [2, 'for a refused call', (h) => lastTick(h).budget.remaining--],
    [2, 'shows none', (h) => (h.shown[0].withoutStore = 0)],
    [3, 'is not there', (h) => (acknowledged(h).revision = 9_999)],
    [3, 'no accepted edit', (h) => (acknowledged(h).status = 412)],
    [3, 'has 0 audit entries', (h) => h.audit.pop()],
    [3, 'only in the audit log', (h) => h.audit.push({ revision: 9_999, reason: null })],
    [3, 'lost the edit', (h) => (h.revision[0].markers = {})],
    [3, 'did not reach', (h) => h.tick.forEach((tick) => (tick.revision = 1))],
    [3, 'did not regain', (h) => h.tick.forEach((tick) => (tick.storeDown = true))],
    [3, 'other rules', (h) => lastTick(h).budget.limit++],
    [4, 'lost spent units', (h) => lastTick(h).budget.remaining++],
    [4, 'lost an open breaker', (h) => (lastTick(h).breakerOpen = false)],
    [4, 'lost a queued call', (h) => (lastTick(h).queued = false)],
    [4, 'the fleet had spent', (h) => (h.spent.at(-1).remaining = h.spent.at(-1).limit - 1)],
    [4, 'the fleet had spent', (h) => h.calls.forEach((batch) => (batch.withoutStore = false))],
    [5, 'calls for calm', (h) => calm(h).admitted++],
    [5, 'errors for calm', (h) => calm(h).errors++],
    [5, 'p99Ms', (h) => (calm(h).p99Ms /= 3)],
    [5, 'without instances', (h) => h.points[0].secondsMs.push(h.points[0].fromMs)],
    [6, 'answered 200', (h) => (h.knock[0].status = 200)],
    [6, 'listened on', (h) => (h.listen[0].address = '0.0.0.0')],
    [7, 'replica is not flat', series('replica-0', (minute) => 60 + minute / 2)],
    [7, 'replica is not flat', series('replica-0', filling, (minute) => 200 + minute * 8)],
    [7, 'no expiry', (h) => h.keys[0].withoutExpiry.push('forever')],
    [7, 'instance is not flat', series('instance-0', (minute) => 16 + minute / 8)],
  ])('breaks promise %i: %s', (promise, breach, doctor) => {
    expect(breachesOf(promise, doctored(doctor))).toContain(breach);
  });

  test.each([
    ['a burst within the slack', 2, burst('fleet-bucket', 30)],
    ['a share in a reported outage', 2, burst('fleet-bucket', 500, true)],
    ['a cache that fills for 15 minutes', 7, series('replica-0', filling)],
  ])('allows %s', (_what, promise, doctor) => {
    expect(breachesOf(promise, doctored(doctor))).toBe('');
  });

  test('proves nothing when it is empty, or ends early', () => {
    const unproven = Array(7).fill('unproven');
    expect(outcomes(emptyHistory())).toEqual(unproven);
    expect(outcomes(doctored((h) => h.abandoned.push({ why: 'a port was taken' })))).toEqual(
      unproven,
    );
  });
});
