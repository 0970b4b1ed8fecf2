import { Engine, ManualClock, previewRule } from '@spillway/engine';
import { Leases, MemoryStore } from '@spillway/quota';
import { expect, test } from 'vitest';
import { leasedFleet } from './leased-fleet';

const pace = { due: () => false, pause: () => new Promise<void>(setImmediate) };

/** Three instances that lease across a network, under a spike in every 2.5 s. */
async function spikes(rules, low, high) {
  const clock = new ManualClock();
  const memory = new MemoryStore({ clock });
  const travel = () => new Promise<void>((resolve) => clock.after(1, resolve));
  const store = { exchange: (requests) => travel().then(() => memory.exchange(requests)) };
  const engines = [0, 1, 2].map(() => {
    const shared = new Leases(store, { clock, random: () => 0.3, defer: queueMicrotask });
    shared.setInstances(3);
    const engine = new Engine({ clock, shared, trace: true });
    engine.instances = 3;
    engine.apply({ policy: { rules }, keySecret: 'secret' });
    return engine;
  });
  const recorded = [];
  let [sent, refused, nextMs] = [0, 0, 0];
  while (clock.now() < 8_000) {
    for (; nextMs <= clock.now() && nextMs < 7_500; sent++) {
      const decision = Promise.resolve(engines[sent % 3].check('api'));
      void decision.then(({ allowed }) => allowed || refused++);
      nextMs += 1_000 / (nextMs % 2_500 < 400 ? high : low);
    }
    for (let tick = 0; tick < 10; tick++) await null;
    clock.advance(1);
    for (const [index, engine] of clock.now() % 1_000 === 0 ? engines.entries() : []) {
      const segment = engine.drain().trace;
      const secondMs = clock.wall() - 1_000;
      recorded.push({ instance: `i${index}`, secondMs, requests: segment?.seen ?? 0, segment });
    }
  }
  return { recorded, share: refused / sent };
}

test.each([
  [1_500, 1_000, 8_000],
  [100, 40, 600],
])(
  'a leased bucket of %i is previewed with what its leases lose after a spike',
  async (limit, low, high) => {
    const rule = { name: 'all', kind: 'rate', limit, per: '1s', scope: 'cluster' } as const;
    const subject = { rule, rules: [], replaces: 'all', keySecret: 'secret', leasedFleet };
    const preview = await previewRule(subject, (await spikes([], low, high)).recorded, pace);
    const { share } = await spikes([rule], low, high);
    expect(Math.abs(preview.refusedShare - share)).toBeLessThan(0.015);
  },
);
