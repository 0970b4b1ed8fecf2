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
      const decision = Promise.resolve(engines[sent % 3].check('api', { user: `u${sent % 2}` }));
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

const ruleOf = (fields) => ({ name: 'all', kind: 'rate', per: '1s', scope: 'cluster', ...fields });
const preview = (rule, { recorded }) =>
  previewRule(
    { rule, rules: [], replaces: 'all', keySecret: 'secret', leasedFleet },
    recorded,
    pace,
  );

test.each([
  [{ limit: 1_500 }, 1_000, 8_000],
  [{ limit: 100, by: ['user'] }, 80, 1_200],
  [{ limit: 200, by: ['user'] }, 600, 600],
])(
  '%j, from %i to %i a second, is previewed with what its leases lose',
  async (fields, low, high) => {
    const { refusedShare } = await preview(ruleOf(fields), await spikes([], low, high));
    const { share } = await spikes([ruleOf(fields)], low, high);
    expect(share).toBeGreaterThan(0.2);
    expect(Math.abs(refusedShare - share)).toBeLessThan(0.015);
  },
);

test('with a queue, there is an estimate only where leases lose little', async () => {
  const rule = ruleOf({ limit: 100, queue: { maxWait: '20ms' } });
  expect(await preview(rule, await spikes([], 40, 600))).toMatchObject({ doubt: 'leases' });
  expect(await preview(rule, await spikes([], 150, 150))).toMatchObject({ outcome: 'estimate' });
});
