import { validatePolicy } from '@spillway/contracts';
import { Engine, ManualClock, type Clock } from '@spillway/engine';
import { Leases, MemoryStore, type CounterStore } from '../src';
import { seeded } from '../src/conformance/seeded';

/** An engine with leases. Rules are named r0, r1, … and are fleet-wide rate rules unless they say. */
export function instance(store: CounterStore, rules, options: { clock?: Clock } & object = {}) {
  const leases = new Leases(store, options);
  const engine = new Engine({ clock: options.clock, shared: leases });
  const apply = (rules) => {
    const named = rules.map((rule, index) => ({
      name: `r${index}`,
      kind: 'rate',
      scope: 'cluster',
      ...rule,
    }));
    engine.apply({ policy: validatePolicy({ rules: named }), keySecret: 'secret' });
  };
  apply(rules);
  const check = (attributes?, options?) => engine.check('api', attributes, options);
  const enter = (attributes?) => engine.enter('api', attributes);
  /** How many of `count` calls in one turn pass. */
  const passes = async (count: number, attributes?) => {
    const decisions = await Promise.all(Array.from({ length: count }, () => check(attributes)));
    return decisions.filter(({ allowed }) => allowed).length;
  };
  const close = () => {
    engine.close();
    return leases.close();
  };
  return { leases, engine, apply, check, enter, passes, close };
}

/** Instances around one store on a manual clock. A message takes `network.delayMs` each way. */
export function simulatedFleet(size: number, rules, seed = 1) {
  const clock = new ManualClock(0);
  const random = seeded(seed);
  const memory = new MemoryStore({ clock });
  const network = { state: 'up', delayMs: 0.5, batches: [] };
  const travel = () => new Promise<void>((resolve) => clock.after(network.delayMs, resolve));
  const store = {
    async exchange(requests) {
      network.batches.push(requests);
      if (network.state === 'refusing') throw new Error('no connection');
      if (network.state === 'hung') await new Promise(() => {});
      await travel();
      const replies = await memory.exchange(requests);
      await travel();
      return replies;
    },
  };
  const options = { clock, random, defer: (callback) => clock.after(0, callback) };
  const instances = Array.from({ length: size }, () => instance(store, rules, options));
  for (const { leases } of instances) leases.setInstances(size);

  /** Moves time on until `pending` settles. */
  async function settled<T>(pending: T | Promise<T>): Promise<T> {
    let done = false;
    void Promise.resolve(pending).then(() => (done = true));
    for (await clock.run(0); !done;) await clock.run(0.5);
    return pending;
  }
  return { clock, random, memory, network, instances, settled };
}
