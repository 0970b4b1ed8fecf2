import { ALGORITHMS } from '@spillway/contracts';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { rig } from '../../test/rig';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** Offers `each` requests every `stepMs` for `spanMs`, and gives the times of those admitted. */
function offer({ clock, passes }, spanMs, stepMs, each = 1) {
  const times: number[] = [];
  for (const end = clock.now() + spanMs; clock.now() < end; clock.advance(stepMs)) {
    for (let n = passes(each); n > 0; n--) times.push(clock.now());
  }
  return times;
}

describe.each(ALGORITHMS)('%s', (algorithm) => {
  it.each([0, 1, 2])('passes exactly %i at that limit', (limit) => {
    const { clock, passes } = rig([{ algorithm, limit, per: '1s' }]);
    const first = passes(10);
    clock.advance(algorithm === 'leaky-bucket' ? 500 : 400);
    expect(first + passes(10)).toBe(limit);
  });

  it('holds for a 30-day window', () => {
    const { clock, passes } = rig([{ algorithm, limit: 1, per: '30d' }]);
    clock.stepWall(-(clock.wall() % (30 * DAY)));
    expect(passes(2)).toBe(1);
    clock.advance(30 * DAY - 1_000);
    expect(passes(2)).toBe(0);
    clock.advance(1_000);
    expect(passes(2)).toBe(1);
  });

  it('names the moment at which a retry passes', () => {
    const { clock, check } = rig([{ algorithm, limit: 1, per: '60s' }]);
    check();
    clock.advance(55_800);
    expect(check()).toMatchObject({ allowed: false, reason: 'rate', remaining: 0 });
    expect(check().retryAfterMs).toBeCloseTo(4_200, -0.5);
    clock.advance(4_190);
    const { allowed, retryAfterMs } = check();
    expect(allowed).toBe(false);
    clock.advance(retryAfterMs!);
    expect(check().allowed).toBe(true);
  });

  it('refuses a cost above its capacity at once, and throws on a senseless one', () => {
    const { check } = rig([{ algorithm, limit: 5, per: '1s', queue: { maxWait: '1m' } }]);
    expect(check({}, 'api', { cost: 6 })).toMatchObject({
      allowed: false,
      retryAfterMs: undefined,
    });
    for (const cost of [-1, NaN, Infinity, '1']) {
      expect(() => check({}, 'api', { cost })).toThrow(RangeError);
    }
    expect(check({}, 'api', { cost: 5 }).allowed).toBe(true);
  });

  it('charges nothing for a request that a later rule refuses', () => {
    const { apply, passes } = rig([
      { algorithm, limit: 1, per: '1h', by: ['user'] },
      { limit: 0, per: '1h' },
    ]);
    expect(passes(5, { user: 'a' })).toBe(0);
    apply([{ algorithm, limit: 1, per: '1h', by: ['user'] }]);
    expect(passes(5, { user: 'a' })).toBe(1);
  });

  it('keeps its bound on any timeline', () => {
    const steps = fc.array(fc.tuple(fc.nat(400), fc.nat(12)), { maxLength: 60 });
    const property = fc.property(fc.integer({ min: 1, max: 20 }), steps, (limit, steps) => {
      const { clock, passes } = rig([{ algorithm, limit, per: '1s' }]);
      const times = steps.flatMap(([waitMs, count]) => {
        clock.advance(waitMs);
        return Array<number>(passes(count)).fill(clock.now());
      });
      const holds = times.every((from, i) =>
        times.slice(i).every((to, j) => {
          const accrued = (limit * (to - from)) / 1_000 + 1e-6;
          if (algorithm === 'token-bucket') return j + 1 <= limit + accrued;
          if (algorithm === 'leaky-bucket') return j + 1 < 2 + accrued;
          if (algorithm === 'sliding-window') return j < limit || to - from >= 1_000;
          return j < limit || Math.floor(to / 1_000) > Math.floor(from / 1_000);
        }),
      );
      expect(holds).toBe(true);
    });
    fc.assert(property, { seed: 7, numRuns: 150 });
  });
});

describe('fractions are kept', () => {
  it.each([
    ['leaky-bucket', 5_000, '1s', 1, 10, 50_000],
    ['leaky-bucket', 100, '1s', 3, 1, 1_000],
    ['leaky-bucket', 1, '5s', 7, 1, 2],
    ['token-bucket', 100, '1s', 3, 1, 1_000],
    ['token-bucket', 1, '5s', 10, 1, 2],
  ])('%s, %i per %s, polled every %i ms', (algorithm, limit, per, stepMs, each, expected) => {
    const timeline = rig([{ algorithm, limit, per }]);
    offer(timeline, 2_000, stepMs, each * 3);
    expect(Math.abs(offer(timeline, 10_000, stepMs, each).length - expected)).toBeLessThanOrEqual(
      expected / 500,
    );
  });

  it('gives a sliding window 95% of its limit under steady overload', () => {
    const timeline = rig([{ algorithm: 'sliding-window', limit: 1_000, per: '1s' }]);
    expect(offer(timeline, 30_000, 1, 2).length).toBeGreaterThan(0.95 * 30_000);
  });

  it('saves up no burst in an idle leaky bucket', () => {
    const { clock, passes } = rig([{ algorithm: 'leaky-bucket', limit: 100, per: '1s' }]);
    passes(1);
    clock.advance(4_000);
    expect(passes(50)).toBe(1);
  });
});

it.each(['token-bucket', 'leaky-bucket', 'sliding-window'])(
  '%s ignores the wall clock',
  (algorithm) => {
    const { clock, passes } = rig([{ algorithm, limit: 1, per: '1m' }]);
    passes(1);
    clock.stepWall(HOUR);
    expect(passes(1)).toBe(0);
    clock.stepWall(-2 * HOUR);
    clock.advance(60_000);
    expect(passes(2)).toBe(1);
  },
);

describe('a change keeps state', () => {
  it('is still 5 an hour when saved again every 30 s', () => {
    const rule = { algorithm: 'sliding-window', limit: 5, per: '1h' };
    const { clock, apply, passes } = rig([rule]);
    let admitted = 0;
    for (let save = 0; save < 119; save++) {
      admitted += passes(3);
      clock.advance(30_000);
      apply([{ ...rule, per: save % 2 ? '60m' : '1h' }]);
    }
    expect(admitted).toBe(5);
  });

  it.each(['token-bucket', 'fixed-window', 'sliding-window'])(
    '%s: 5 spent of 5,000',
    (algorithm) => {
      const { clock, apply, passes } = rig([{ algorithm, limit: 5, per: '1h' }]);
      passes(5);
      clock.advance(60_000);
      apply([{ algorithm, limit: 5_000, per: '1h' }]);
      expect(passes(6_000)).toBe(4_995);
    },
  );

  it('keeps spending through a lower limit and back, and through mode off', () => {
    const { apply, passes } = rig([{ limit: 100, per: '1h' }]);
    passes(90);
    apply([{ limit: 5, per: '1h' }]);
    expect(passes(1)).toBe(0);
    apply([{ limit: 5, per: '1h', mode: 'off' }]);
    expect(passes(50)).toBe(50);
    apply([{ limit: 100, per: '1h' }]);
    expect(passes(50)).toBe(10);
  });

  it('does not lock a key out for long when its limit is cut', () => {
    const timeline = rig([{ limit: 1_000, per: '1s' }]);
    timeline.passes(1_000);
    timeline.apply([{ limit: 10, per: '1s' }]);
    offer(timeline, 1_000, 1);
    expect(offer(timeline, 3_000, 1).length).toBe(30);
  });

  it.each([{ per: '2h' }, { by: ['user'] }, { algorithm: 'fixed-window' }, { name: 'other' }])(
    'starts afresh on %o',
    (change) => {
      const { apply, passes } = rig([{ limit: 2, per: '1h' }]);
      passes(2);
      apply([{ limit: 2, per: '1h', ...change }]);
      expect(passes(5)).toBe(2);
    },
  );
});
