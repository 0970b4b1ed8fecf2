import { describe, expect, it, vi } from 'vitest';
import { rig } from '../../test/rig';
import { loopService } from '../../test/simulations';

function sensed(rules) {
  const reading = { cpu: 0, memory: 0, busy: 0 };
  const sensor = { read: vi.fn(() => reading), afterTurn: () => {} };
  const base = rig(rules, { sensor });
  /** The share of each priority that is shed over some seconds, at 100 calls a second each. */
  const shed = (seconds, priorities = ['normal']) => {
    const refused = priorities.map(() => 0);
    for (let step = 0; step < seconds * 100; step++) {
      base.clock.advance(10);
      priorities.forEach((priority, at) => (refused[at] += +!base.check({ priority }).allowed));
    }
    return refused.map((count) => count / seconds / 100);
  };
  return { ...base, reading, sensor, shed };
}

describe('handlers that only compute', () => {
  it('keep their goodput and latency at three times capacity', () => {
    const light = loopService({}, { ms: 4, perS: 75 }).run(10);
    expect(light.served).toBe(1);
    const service = loopService({}, { ms: 4, perS: 750 });
    service.run(1.5);
    const { perS, p99Ms, critical } = service.run(5);
    expect(perS).toBeGreaterThan(230);
    expect(p99Ms).toBeLessThan(light.p99Ms * 3);
    expect(critical).toBe(1);
    expect(service.run(3, { perS: 75 }).served).toBeGreaterThan(0.97);
  });

  it('shed low priority first', () => {
    const { low, normal } = loopService({}, { ms: 4, perS: 750, low: 0.8 }).run(5);
    expect(normal).toBeGreaterThan(0.95);
    expect(low).toBeLessThan(0.2);
  });

  it.each([
    [{ cpu: '80%' }, 450],
    [{ eventLoopDelay: '50ms' }, 575],
  ])('shed a steady share just above %o, and never all or nothing', (rule, perS) => {
    const service = loopService(rule, { ms: 2, perS, even: true });
    service.run(5);
    for (let step = 0; step < 20; step++) {
      const { served } = service.run(0.5);
      expect(served).toBeGreaterThan(0.7);
      expect(served).toBeLessThan(0.98);
    }
  });
});

describe('an overload rule', () => {
  it('sheds in proportion to the excess, from the lowest priority up', () => {
    const { reading, shed } = sensed([{ kind: 'overload', memory: '80%' }]);
    const all = ['low', 'normal', 'critical'];
    const at = (memory) => ((reading.memory = memory), shed(10, all), shed(2, all));
    const near = (...shares) => shares.map((share) => expect.closeTo(share, 1));
    expect(at(0.79)).toEqual([0, 0, 0]);
    expect(at(0.82)).toEqual([...near(0.3), 0, 0]);
    expect(at(0.9)).toEqual([...near(1, 0.5), 0]);
    expect(at(1)).toEqual(near(1, 1, 0.85));
    expect(at(0.5)).toEqual([0, 0, 0]);
  });

  it('spares outbound calls, probes and a call that it has let in, and only counts in shadow', () => {
    const rule = { kind: 'overload', memory: '50%' };
    const { reading, shed, enter, check, apply, engine } = sensed([rule]);
    const admitted = enter();
    reading.memory = 1;
    shed(10, ['low', 'critical']);
    const low = { priority: 'low' };
    expect(enter(low)).toMatchObject({ allowed: false, reason: 'overload', rule: 'r0' });
    expect(enter(low, 'api', { direction: 'outbound' }).allowed).toBe(true);
    expect(enter(low, 'api', { probe: true }).allowed).toBe(true);
    expect(check(low).allowed).toBe(false);
    engine.nestChecks();
    expect(check(low).allowed).toBe(true);
    expect(admitted.extend(low)).toMatchObject({ allowed: true });
    engine.drain();
    apply([{ ...rule, mode: 'shadow' }]);
    expect(enter(low).allowed).toBe(true);
    expect(engine.drain().rules[0]).toMatchObject({ shadowed: 1, refused: 0 });
  });

  it('samples only while a rule asks', () => {
    const { sensor, clock, apply, engine } = sensed([{ kind: 'breaker' }]);
    const samples = () => (
      sensor.read.mockClear(),
      clock.advance(1_000),
      sensor.read.mock.calls.length
    );
    expect(samples()).toBe(0);
    apply([{ kind: 'overload' }]);
    expect(samples()).toBe(10);
    apply([{ kind: 'overload', mode: 'off' }]);
    expect(samples()).toBe(0);
    apply([{ limit: 9, per: '1s', adapt: { floor: 1, cpu: '50%' } }]);
    expect(samples()).toBe(10);
    apply([]);
    expect(samples()).toBe(0);
    apply([{ kind: 'breaker', cpu: '50%' }]);
    engine.close();
    expect(samples()).toBe(0);
  });
});

describe('a breaker', () => {
  const calls = ({ enter, clock }, count, outcome, ms = 0) => {
    for (let made = 0; made < count; made++) {
      const permit = enter();
      clock.advance(ms);
      permit.settle(outcome);
    }
  };
  const cause = ({ engine }) => engine.drain().breakers[0].cause;

  it('opens on a count of failures, whatever their share', () => {
    const service = sensed([{ kind: 'breaker', failureCount: 30 }]);
    calls(service, 29, 'failure');
    calls(service, 500, 'success');
    expect(cause(service)).toBeUndefined();
    calls(service, 1, 'failure');
    expect(cause(service)).toBe('30 of 530 calls failed');
  });

  it('opens above a mean latency, and a slow probe reopens it', () => {
    const service = sensed([{ kind: 'breaker', meanLatency: '100ms', minimumCalls: 4 }]);
    calls(service, 4, 'success', 100);
    expect(cause(service)).toBeUndefined();
    calls(service, 1, 'success', 200);
    expect(cause(service)).toBe('5 calls took 120 ms on average');
    service.clock.advance(5_000);
    calls(service, 1, 'success', 150);
    expect(cause(service)).toMatch(/the last probe was slow/);
  });

  it('stays open while the process is unwell, and closes after', () => {
    const service = sensed([{ kind: 'breaker', cpu: '80%' }]);
    calls(service, 1, 'success');
    service.reading.cpu = 0.9;
    service.clock.advance(1_000);
    expect(cause(service)).toMatch(/^CPU was at 8\d%/);
    service.clock.advance(7_000);
    expect(service.enter().reason).toBe('breaker');
    service.reading.cpu = 0.2;
    service.clock.advance(5_000);
    calls(service, 3, 'success');
    expect(cause(service)).toBeUndefined();
  });
});
