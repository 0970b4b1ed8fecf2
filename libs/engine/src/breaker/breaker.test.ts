import { describe, expect, it } from 'vitest';
import { rig } from '../../test/rig';

const RULE = { kind: 'breaker', minimumCalls: 4, window: '10s', openFor: '5s', probes: 3 };

function breaker(changes = {}, others = []) {
  const timeline = rig([{ ...RULE, ...changes }, ...others]);
  const run = (outcome, count = 1, ms = 0) => {
    for (let n = 0; n < count; n++) {
      const permit = timeline.enter();
      timeline.clock.advance(ms);
      permit.settle(outcome);
    }
  };
  const report = () => timeline.engine.drain().breakers[0];
  const halfOpen = () => (run('failure', 4), timeline.clock.advance(5_000));
  const crowd = (count) =>
    Array.from({ length: count }, () => timeline.enter()).filter((p) => p.allowed);
  return { ...timeline, run, report, halfOpen, crowd };
}

it('opens at its failure rate once it has enough calls, and says why', () => {
  const { run, report, enter, clock } = breaker();
  run('failure', 2);
  run('success');
  run('ignored', 5);
  run('cancelled', 5);
  expect(report().state).toBe('closed');
  run('success');
  clock.advance(1_000);
  expect(report()).toMatchObject({
    state: 'open',
    cause: '2 of 4 calls failed',
    nextProbeInMs: 4_000,
  });
  expect(enter()).toMatchObject({ allowed: false, reason: 'breaker', retryAfterMs: 4_000 });
  expect(enter({}, 'another resource').allowed).toBe(true);
});

it('opens on slow calls, those that were cancelled among them', () => {
  const { run, report } = breaker({ slowRate: '75%', slowerThan: '300ms' });
  run('success', 1, 300);
  run('success', 2, 301);
  run('cancelled', 1, 301);
  expect(report().cause).toBe('3 of 4 calls took over 300 ms');
});

it('forgets failures after an idle spell longer than the window', () => {
  const { run, report, clock } = breaker();
  run('failure', 3);
  clock.advance(10_001);
  run('failure', 3);
  expect(report().state).toBe('closed');
});

it('keeps its state through an edit', () => {
  const { run, report, apply } = breaker();
  run('failure', 3);
  apply([{ ...RULE, probes: 1 }]);
  run('failure');
  apply([{ ...RULE, openFor: '1m' }]);
  expect(report()).toMatchObject({ state: 'open', nextProbeInMs: 60_000 });
});

it('counts and refuses nothing in shadow mode', () => {
  const { run, crowd, engine } = breaker({ mode: 'shadow' });
  run('failure', 4);
  expect(crowd(6)).toHaveLength(6);
  expect(engine.drain().rules[0]).toMatchObject({ refused: 0, shadowed: 6 });
});

describe('half-open', () => {
  it('passes only its probes, and closes when all succeed', () => {
    const { halfOpen, crowd, report } = breaker();
    halfOpen();
    const probes = crowd(100);
    expect(probes).toHaveLength(3);
    probes.pop()!.settle('success');
    expect([crowd(100).length, report().state]).toEqual([0, 'half-open']);
    for (const probe of probes) probe.settle('success');
    expect(crowd(100)).toHaveLength(100);
  });

  it('reopens on one failed probe', () => {
    const { halfOpen, run, report, clock } = breaker();
    halfOpen();
    run('failure');
    expect(report()).toMatchObject({ state: 'open', nextProbeInMs: 5_000, opened: 2 });
    clock.advance(5_000);
    run('failure');
    expect(report().cause).toBe('4 of 4 calls failed; the last probe failed');
  });

  it('closes when an edit lowers `probes` to those that have passed', () => {
    const { halfOpen, run, apply, crowd } = breaker();
    halfOpen();
    run('success');
    apply([{ ...RULE, probes: 1 }]);
    expect(crowd(9)).toHaveLength(9);
  });

  it('ignores calls that began before it opened', () => {
    const { crowd, run, clock, report } = breaker();
    const [a, b] = crowd(2);
    run('failure', 4);
    clock.advance(3_000);
    a.settle('failure');
    expect(report().nextProbeInMs).toBe(2_000);
    clock.advance(2_000);
    run('success');
    b.settle('failure');
    expect(report().state).toBe('half-open');
  });

  it('frees the place of a probe that is refused later, ignored, or never ends', () => {
    const blocked = { limit: 0, per: '1s', match: { tier: 'blocked' } };
    const { halfOpen, enter, run, crowd, clock } = breaker({}, [blocked]);
    halfOpen();
    for (let n = 0; n < 5; n++) expect(enter({ tier: 'blocked' }).reason).toBe('rate');
    run('ignored', 5);
    const slow = crowd(9);
    expect(slow).toHaveLength(3);
    clock.advance(5_000);
    expect(crowd(9)).toHaveLength(3);
    for (const probe of slow) probe.settle('success');
    expect(crowd(9)).toHaveLength(9);
  });
});

describe('holds', () => {
  const hold = (patch, expiresAtMs?, sinceMs = 0) => ({
    ...{ id: 'h', kind: 'hold', owner: 'admin', reason: 'outage', sinceMs, expiresAtMs },
    patch: { hold: { rule: 'r0', ...patch } },
  });

  it("ends by the server's clock, unaided, even after 30 days", () => {
    const { engine, apply, enter, clock, report } = breaker();
    const monthMs = 30 * 86_400_000;
    engine.setServerTime(1_000);
    apply([RULE], [hold({ state: 'open' }, 1_000 + monthMs)]);
    clock.advance(monthMs - 500);
    expect(enter()).toMatchObject({ allowed: false, retryAfterMs: 500 });
    expect(report()).toMatchObject({ state: 'open', held: true, cause: 'Held by admin: outage' });
    clock.advance(500);
    expect(enter().allowed).toBe(true);
  });

  it('lets a hold on one resource win over a hold on the rule', () => {
    const { apply, run, enter } = breaker();
    apply(
      [RULE],
      [hold({ state: 'closed', resource: 'api' }), hold({ state: 'open' }, undefined, 9)],
    );
    run('failure', 10);
    expect([enter().allowed, enter({}, 'other').allowed]).toEqual([true, false]);
  });
});
