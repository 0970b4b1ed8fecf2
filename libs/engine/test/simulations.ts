import { ManualClock } from '../src';
import { rig } from './rig';

export function seeded(seed) {
  return () => {
    seed = (seed + 0x9e3779b9) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (((mixed ^ (mixed >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  };
}

function priorityFrom(random, { critical = 0.1, low = 0 }) {
  const draw = random();
  return draw < critical ? 'critical' : draw < critical + low ? 'low' : 'normal';
}

function summary(calls, spanMs) {
  const latencies = calls.flatMap(({ ms }) => ms ?? []).sort((a, b) => a - b);
  const served = (priority?) => {
    const of = calls.filter((call) => !priority || call.priority === priority);
    return of.filter(({ ms }) => ms !== undefined).length / of.length;
  };
  return {
    perS: (latencies.length * 1_000) / spanMs,
    p99Ms: latencies[Math.floor(latencies.length * 0.99)],
    served: served(),
    critical: served('critical'),
    normal: served('normal'),
    low: served('low'),
  };
}

/** A service whose calls queue for one of `slots`. `run` offers Poisson traffic, and may change it. */
export function poolService(rule, service, seed = 1) {
  const base = rig([{ kind: 'concurrency', limit: 'auto', ...rule }]);
  const { clock, enter, engine } = base;
  const random = seeded(seed);
  const waiting = [];
  let busy = 0;
  const serve = () => {
    for (; busy < service.slots && waiting.length > 0; busy++) {
      const done = waiting.shift();
      const ms = service.ms * (service.shape?.(random) ?? 0.75 + random() / 2);
      clock.after(ms, () => (busy--, done(), serve()));
    }
  };
  const run = (seconds, changes = {}) => {
    Object.assign(service, changes);
    const calls = [];
    for (const endMs = clock.now() + seconds * 1_000; clock.now() < endMs;) {
      clock.advance((-Math.log(random()) * 1_000) / service.perS);
      const call = { priority: priorityFrom(random, service), atMs: clock.now(), ms: undefined };
      calls.push(call);
      const permit = enter({ priority: call.priority });
      if (!permit.allowed) continue;
      waiting.push(() => {
        call.ms = clock.now() - call.atMs;
        permit.settle(random() < (service.failing ?? 0) ? 'failure' : 'success');
      });
      call.ms = 0;
      serve();
    }
    return { ...summary(calls, seconds * 1_000), limit: engine.drain().rules[0].limit };
  };
  return { ...base, run };
}

/** A process whose handler computes for `ms`, while requests and timers wait for their turn. */
export function loopService(rule, service, seed = 1) {
  const timers = new ManualClock();
  let [nowMs, idleMs, nextMs] = [0, 0, 0];
  let last = { nowMs, idleMs };
  let afterTurn = [];
  const clock = {
    now: () => nowMs,
    wall: () => nowMs,
    after: (ms, callback) => timers.after(nowMs + ms - timers.now(), callback),
  };
  const sensor = {
    afterTurn: (callback) => afterTurn.push(callback),
    read() {
      const busy = 1 - (idleMs - last.idleMs) / Math.max(1, nowMs - last.nowMs);
      last = { nowMs, idleMs };
      return { busy, cpu: busy, memory: service.memory ?? 0 };
    },
  };
  const { enter } = rig([{ kind: 'overload', ...rule }], { clock, sensor });
  const random = seeded(seed);
  const run = (seconds, changes = {}) => {
    Object.assign(service, changes);
    const calls = [];
    for (const endMs = nowMs + seconds * 1_000; nowMs < endMs;) {
      timers.advance(nowMs - timers.now());
      const waitMs = Math.min(1, Math.max(0, nextMs - nowMs));
      nowMs += waitMs;
      idleMs += waitMs;
      for (const polledMs = nowMs; nextMs <= polledMs;) {
        const call = { priority: priorityFrom(random, service), ms: undefined };
        if (calls.push(call) > 200_000) throw new Error('The queue ran away');
        const permit = enter({ priority: call.priority });
        nowMs += permit.allowed ? service.ms : 0.05;
        permit.settle('success');
        if (permit.allowed) call.ms = nowMs - nextMs;
        nextMs += ((service.even ? 1 : -Math.log(random())) * 1_000) / service.perS;
      }
      for (const callback of afterTurn) callback();
      afterTurn = [];
    }
    return summary(calls, seconds * 1_000);
  };
  return { run };
}
