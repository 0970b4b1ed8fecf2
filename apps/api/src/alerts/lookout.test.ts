import { describe, expect, test } from 'vitest';
import { histogramOf } from '../../test/reports';
import { breakersAfter } from '../metrics/presence/member-breakers';
import { emptyCell } from '../metrics/series/cell';
import { toText } from '../metrics/series/cell-text';
import { seriesName, TOTAL } from '../metrics/series/series-name';
import { conditionsOf } from './conditions';
import { Lookout } from './lookout';

const PATIENCE = { staleMs: 3_000, calmMs: 5_000 };
const sla = { template: 'standard', dailyQps: 1, peakQps: 1, overrides: { breachFor: '3s' } };
const rules = [{ name: 'db', kind: 'breaker', failureRate: '50%' }];

/** Plays a second a character, and notes the turns as a leader would record them. `.` is a gap. */
function service(policy, legend) {
  const lookout = new Lookout();
  const save = (next) => lookout.watch(conditionsOf({ hash: 'new', policy: next }, PATIENCE));
  const cells = new Map();
  const rows = new Map();
  let second = 0;
  save(policy);
  function play(timeline, { leads = true } = {}) {
    const told = [];
    for (const character of timeline) {
      const secondMs = ++second * 1_000;
      const { cell, member, burn } = legend[character] ?? {};
      const text = toText({ ...emptyCell(), admitted: 10, ...cell });
      const series = [TOTAL, seriesName('outbound', 'orders-db')].map((name) => [name, text]);
      if (character !== '.') cells.set(secondMs, new Map(series));
      const members = [{ name: 'pod-1', hash: 'new', skipped: [], breakers: [], ...member }];
      lookout.observe({ secondMs, seconds: { at: (ms) => cells.get(ms) }, members, burn });
      for (const turn of leads ? lookout.turns([...rows.values()]) : []) {
        const key = turn.fire?.key ?? turn.resolve;
        rows.set(key, { key, resolvedAt: turn.fire ? null : new Date(secondMs) });
        told.push(`${second} ${turn.fire ? `fired ${turn.summary}` : `resolved ${key}`}`);
      }
    }
    return told;
  }
  return { play, save, rows, lookout };
}

describe('P99', () => {
  const legend = {
    S: { cell: { latency: histogramOf([900]) } },
    f: { cell: { latency: histogramOf([9]) } },
  };
  const FIRED = 'fired P99 above its target of 500ms for 3s';

  test('fires after an unbroken spell, and resolves after an unbroken calm', () => {
    expect(service({ sla }, legend).play('SSfSSSSffSfff')).toEqual([
      `6 ${FIRED}`,
      '13 resolved p99',
    ]);
  });

  test('missing data neither fires nor resolves', () => {
    const { play, lookout } = service({ sla }, legend);
    expect(play(`SS${'.'.repeat(20)}SS`)).toEqual([]);
    expect(play(`Sff${'.'.repeat(600)}`)).toEqual([`25 ${FIRED}`]);
    expect(lookout.stateOf('p99')).toBe('no-data');
    expect(play('fff')).toEqual(['630 resolved p99']);
  });

  test('outlasts other edits, and resolves when the SLA goes', () => {
    const { play, save } = service({ sla }, legend);
    play('SS');
    save({ sla, rules });
    expect(play('S')).toEqual([`3 ${FIRED}`]);
    save({ rules });
    expect(play('S')).toEqual(['4 resolved p99']);
  });
});

describe('a breaker', () => {
  const open = { rule: 'db', resource: 'orders-db', state: 'open', held: false };
  const legend = {
    O: { member: { breakers: [open] } },
    H: { member: { breakers: [{ ...open, held: true }] } },
  };
  const FIRED = 'fired Breaker db opened on orders-db';

  test('that flaps is one alert, and one that is held open is none', () => {
    const told = service({ rules }, legend).play(`HHH${'Occcc'.repeat(100)}c`);
    expect(told).toEqual([`4 ${FIRED}`, '504 resolved breaker:db']);
  });

  test('that opened and closed between two reports is told of', () => {
    const closed = (opened) => [{ ...open, state: 'closed', opened }];
    // By the time that the second is read, a later report has come.
    const breakers = breakersAfter(breakersAfter([], closed(1), 2_100), closed(0), 3_100);
    const { play } = service({ rules }, { b: { member: { breakers } } });
    expect(play('cbbbbbb')).toEqual([`2 ${FIRED}`, '7 resolved breaker:db']);
  });

  test('of a treatment group says so', () => {
    const member = { breakers: [{ ...open, experiment: 'strict' }] };
    expect(service({ rules }, { T: { member } }).play('T')).toEqual([
      `1 ${FIRED}, in the treatment of strict`,
    ]);
  });

  test('that opened and closed while nobody led is still told of', () => {
    const { play } = service({ rules }, legend);
    play('Occ', { leads: false });
    expect(play('ccc')).toEqual([`4 ${FIRED}`, '6 resolved breaker:db']);
  });

  test('is not told of again by a successor who is a second behind', () => {
    const { play, rows } = service({ rules }, legend);
    play('Occc', { leads: false });
    rows.set('breaker:db', { key: 'breaker:db', resolvedAt: new Date(4_500) });
    expect(play('cccO')).toEqual([`8 ${FIRED}`]);
  });

  test('that was firing before a restart waits for a whole calm', () => {
    const { play, rows } = service({ rules }, legend);
    rows.set('breaker:db', { key: 'breaker:db', resolvedAt: null });
    expect(play('...ccccc')).toEqual(['8 resolved breaker:db']);
  });
});

test.each([{ hash: 'old' }, { skipped: [{ rule: 'a' }] }])('rules are stale with %o', (member) => {
  expect(service({}, { s: { member } }).play('sscsssccccc')).toEqual([
    '6 fired Stale rules on 1 of 1 instances, such as pod-1',
    '11 resolved stale-rules',
  ]);
});

describe('burn rate', () => {
  // At 99.9%, the fast alert is past 1.44% of calls and the slow one past 0.6%.
  const burnOf = (bad, total = 10_000) =>
    Object.fromEntries(['5m', '1h', '30m', '6h'].map((name, i) => [name, { total, bad: bad[i] }]));
  const fired = (burn) =>
    service({ sla }, { b: { burn } })
      .play('bb')
      .map((line) => /[\d.]+×/.exec(line)[0]);

  test.each([
    ['both fast windows', [145, 145, 145, 145], ['14.4×']],
    ['exactly the fast rate', [144, 144, 144, 144], ['6×']],
    ['a spike that the hour does not show', [900, 100, 50, 20], []],
    ['an outage that is over', [0, 900, 0, 900], []],
    ['both slow windows', [0, 0, 61, 61], ['6×']],
    ['exactly the slow rate', [60, 60, 60, 60], []],
  ])('%s', (_, bad, expected) => expect(fired(burnOf(bad))).toEqual(expected));

  test('a handful of failures is no evidence', () => {
    expect(fired(burnOf([9, 9, 9, 9], 20))).toEqual([]);
  });

  test('windows that empty out resolve nothing', () => {
    const legend = { B: [200, 200, 0, 0], '.': [0, 0, 0, 0], c: [0, 200, 0, 0] };
    const moments = Object.entries(legend).map(([key, bad]) => [key, { burn: burnOf(bad) }]);
    const idle = { burn: burnOf([0, 0, 0, 0], 0) };
    const { play } = service({ sla }, { ...Object.fromEntries(moments), i: idle });
    expect(play(`B${'.'.repeat(50)}${'i'.repeat(50)}`)).toHaveLength(1);
    expect(play('c'.repeat(30))).toEqual(['126 resolved burn-rate:fast']);
  });
});

test('a scale signal is sent once a spell, counts refusals, and takes no gap for quiet', () => {
  const scaleSignals = { up: { above: 100, for: '3s' }, down: { below: 5, for: '2s' } };
  const legend = { R: { cell: { admitted: 1, refused: 100 } }, q: { cell: { admitted: 4 } } };
  const told = service({ scaleSignals }, legend).play('RRRRRmRRRmmm.....qqqRRR');
  expect(told.filter((line) => line.includes('fired'))).toEqual([
    '3 fired Scale up: above 100 requests a second for 3s',
    '19 fired Scale down: below 5 requests a second for 2s',
    '23 fired Scale up: above 100 requests a second for 3s',
  ]);
});
