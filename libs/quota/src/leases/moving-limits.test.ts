import { expect, it } from 'vitest';
import { simulatedFleet } from '../../test/fleet';

const cold = { limit: 90, per: '1h', warmUp: '1h' };

it.each(['token-bucket', 'fixed-window', 'sliding-window'])(
  'a cold fleet admits a third of a leased %s, in total or for a key that stays on one instance',
  async (algorithm) => {
    const total = simulatedFleet(3, [{ ...cold, algorithm }]);
    for (const { engine, passes } of total.instances) {
      engine.instances = 3;
      // Use has just begun to warm it, and a part is rounded up.
      expect(await total.settled(passes(40))).toBeOneOf([10, 11]);
    }
    const keyed = simulatedFleet(3, [{ ...cold, algorithm, by: ['user'] }]);
    expect(await keyed.settled(keyed.instances[0].passes(90, { user: 'ann' }))).toBe(30);
  },
);

it('refunds the whole charge when a later rule refuses', async () => {
  const rules = [{ ...cold, by: ['user'], exact: true }];
  const { instances, settled } = simulatedFleet(1, [...rules, { limit: 0, per: '1h' }]);
  const [{ passes, apply }] = instances;
  expect(await settled(passes(20, { user: 'ann' }))).toBe(0);
  apply(rules);
  expect(await settled(passes(90, { user: 'ann' }))).toBe(30);
});
