import { expect, test } from 'vitest';
import { keyedTriggers } from './keyed-triggers';
import { Watch } from './watch';

const READINGS = { '#': 'above', '~': 'lingering', '.': 'calm', '?': 'missing' };
const slow = { kind: 'p99', above: '200ms', for: '3s' };
const busy = { kind: 'cpu', above: '80%', for: '2s' };
const presets = [
  { name: 'one', level: 1, triggers: [slow], recoverAfter: '4s' },
  { name: 'two', level: 2 },
  { name: 'three', level: 3, triggers: [busy], recoverAfter: '2s' },
];

/** One character a second. `operator` sets a level by hand. Gives the level after each second. */
function levels({ p99, cpu = '', operator = '' }) {
  const watch = new Watch();
  const silenced = new Set();
  let active;
  const set = (level, automatic, sinceMs) =>
    (active = level ? { sinceMs, patch: { degradation: { level, automatic } } } : undefined);
  return [...p99]
    .map((_, second) => {
      const nowMs = second * 1_000;
      if (/\d/.test(operator[second])) set(Number(operator[second]), false, nowMs);
      if (operator[second] === '0') for (const { key } of keyedTriggers(presets)) silenced.add(key);
      watch.observe(presets, ({ kind }) => READINGS[{ p99, cpu }[kind][second] ?? '.']);
      const step = watch.step(presets, active, silenced, nowMs);
      for (const key of watch.cleared(presets, silenced)) silenced.delete(key);
      if (step) set(step.preset?.level, true, nowMs);
      return active?.patch.degradation.level ?? 0;
    })
    .join('');
}

test.each(
  Object.entries({
    'fires once the condition has held, and recovers after the calm spell': {
      p99: '.####.....',
      out: '0001111100',
    },
    'ignores spikes': {
      p99: '##.##.#~~~.',
      out: '00000000000',
    },
    'holds through seconds with few calls': {
      p99: '#~~#',
      out: '0001',
    },
    'starts the calm spell again after a relapse': {
      p99: '###...#...~....',
      out: '001111111111110',
    },
    'does not fire on missing data': {
      p99: '##???????????##.',
      out: '0000000000000000',
    },
    'only pauses for a short gap': {
      p99: '##??#..??..',
      out: '00001111110',
    },
    'does not recover on missing data': {
      p99: '###...????????????....',
      out: '0011111111111111111110',
    },
    "leaves an operator's level alone, in calm and in trouble": {
      p99: '..........',
      cpu: '......####',
      operator: '1',
      out: '1111111111',
    },
    'stays silent after a manual recovery until the condition clears': {
      p99: '########.####????###...###',
      operator: '    0',
      out: '00110000000000000000000001',
    },
    'does not silence a trigger that was calm': {
      p99: '########',
      cpu: '......##',
      operator: '    0',
      out: '00110003',
    },
  }),
)('%s', (_, { out, ...timeline }) => {
  expect(levels(timeline)).toBe(out);
});

test('goes straight up, and down a level at a time, each after its own calm spell', () => {
  const timeline = levels({ p99: '.'.repeat(70), cpu: '##' });
  expect(timeline).toBe(`033${'2'.repeat(60)}1111000`);
});

test('says what fired, and how each trigger stands', () => {
  const watch = new Watch();
  const states = (silenced = []) => watch.statuses(presets, new Set(silenced)).map((s) => s.state);
  const second = () => watch.observe(presets, ({ kind }) => (kind === 'p99' ? 'above' : 'calm'));
  expect(states()).toEqual(['no-data', 'no-data']);
  second();
  expect(states()).toEqual(['holding', 'calm']);
  second();
  second();
  expect(states()).toEqual(['firing', 'calm']);
  expect(states(keyedTriggers(presets).map(({ key }) => key))).toEqual(['silenced', 'calm']);
  expect(watch.step(presets, undefined, new Set(), 0).reason).toBe('P99 above 200ms for 3s');
  expect(watch.cleared(presets, new Set(['of a deleted trigger']))).toHaveLength(1);
});
