import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { spanOf } from './schedule-spans';
import { parsePolicy } from './text';
import { validatePolicy } from './validate';
import { instantOf } from './zoned-time';

const weekly = (timeZone, days, from, until) => ({ name: 's', timeZone, days, from, until });
const spanAt = (schedule, now) => {
  const span = spanOf(schedule, Date.parse(now));
  return span && [span.fromMs, span.untilMs].map((ms) => new Date(ms).toISOString().slice(5, 16));
};

test.each([
  // Berlin's clocks jump from 02:00 to 03:00 on 31 March 2030, and go back on 27 October.
  ['keeps its local time in winter', '09:00', '17:00', '03-24T00:00', '03-24T08:00', '03-24T16:00'],
  ['and in summer', '09:00', '17:00', '03-24T16:00', '03-31T07:00', '03-31T15:00'],
  ['starts at the jump', '02:30', '04:00', '03-30T00:00', '03-31T01:00', '03-31T02:00'],
  ['sits out a skipped hour', '02:10', '02:50', '03-24T02:00', '04-07T00:10', '04-07T00:50'],
  ['runs once in a repeated hour', '02:10', '02:50', '10-27T00:50', '11-03T01:10', '11-03T01:50'],
  ['lasts a 25-hour day', '00:00', '24:00', '10-27T22:30', '10-26T22:00', '10-27T23:00'],
  ['runs past midnight', '22:00', '06:00', '01-07T04:59', '01-06T21:00', '01-07T05:00'],
])('a weekly span %s', (_, from, until, now, ...expected) => {
  expect(spanAt(weekly('Europe/Berlin', ['sun'], from, until), `2030-${now}Z`)).toEqual(expected);
});

test('the day is the one in the zone, and a single span ends for good', () => {
  const monday = weekly('Pacific/Kiritimati', ['mon'], '00:00', '01:00');
  expect(spanAt(monday, '2030-01-06T10:30Z')).toEqual(['01-06T10:00', '01-06T11:00']);
  const sale = weekly('America/New_York', undefined, '2030-11-02 12:00', '2030-11-03T12:00');
  expect(spanAt(sale, '2030-01-01T00:00Z')).toEqual(['11-02T16:00', '11-03T17:00']);
  expect(spanAt(sale, '2030-11-03T17:00Z')).toBeUndefined();
});

test.each([
  ['America/Santiago', '2030-04-06'],
  ['America/Santiago', '2030-09-07'],
  ['Australia/Lord_Howe', '2030-04-06'],
  ['Australia/Lord_Howe', '2030-10-05'],
  ['Asia/Kathmandu', '2030-01-01'],
])('in %s around %s, a local time is the first instant to reach it by luxon', (zone, day) => {
  const shown = (ms) => ms + DateTime.fromMillis(ms, { zone }).offset * 60_000;
  const STEP_MS = 15 * 60_000;
  let firstMs = Date.parse(day) - 86_400_000;
  for (let step = 0; step < 192; step++) {
    const localMs = Date.parse(day) + step * STEP_MS;
    while (shown(firstMs) < localMs) firstMs += STEP_MS;
    expect(instantOf(zone, localMs)).toBe(firstMs);
  }
});

const sale = { name: 'sale', timeZone: 'UTC', from: '2030-01-01 00:00', until: '2030-01-02 00:00' };
const rules = [{ name: 'trip', kind: 'breaker' }];

test.each([
  [{ timeZone: 'Mars/Olympus' }, 'timeZone: must be an IANA time zone'],
  [{ timeZone: '+01:00' }, 'timeZone: must be an IANA time zone'],
  [{ from: '2030-02-30 00:00' }, 'from: must be a date and time'],
  [{ from: '2030-01-01T00:00Z' }, 'with no offset'],
  [{ until: sale.from }, 'until: must be after'],
  [{ days: ['mon'] }, 'from: must be a time of day'],
  [{ days: ['mon'], from: '08:00', until: '08:00' }, 'a whole day is'],
  [{ factor: undefined }, 'factor: is required'],
  [{ factor: 0 }, 'factor'],
  [{ factorOn: ['trip'] }, 'no rate or concurrency rule named "trip"'],
  [{ rules: { gone: { limit: 1 } } }, 'no rule named "gone"'],
  [{ features: { extras: true } }, 'its normal value'],
])('refuses %j', (fields, message) => {
  const schedules = [{ ...sale, factor: 2, ...fields }];
  expect(() => validatePolicy({ rules, schedules })).toThrow(message);
});

test('YAML needs no quotes, and days and zones may be in any case', () => {
  const text = `schedules:
  - { name: a, timeZone: europe/berlin, days: [Mon, SAT], from: 22:00, until: 06:00, factor: 0.5 }
  - { name: b, timeZone: UTC, from: 2030-01-01 00:00, until: 2030-01-02T00:00, factor: 2 }`;
  expect(parsePolicy(text).schedules).toMatchObject([
    { days: ['mon', 'sat'], from: '22:00' },
    { from: '2030-01-01 00:00' },
  ]);
});
