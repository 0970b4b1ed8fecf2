import { createHook } from 'node:async_hooks';
import { expect, test } from 'vitest';
import { openSpillway, rate } from '../test/fake-server';
import { MemoryStore } from './store';

test.each(['instance', 'cluster'])('one-time keys of scope %s get no timer each', async (scope) => {
  const spillway = openSpillway({
    policy: { rules: [rate(5, { by: ['user'], scope })] },
    ...{ store: new MemoryStore(), instances: 1, storeDeadlineMs: 10_000 },
  });
  let timers = 0;
  const hook = createHook({ init: (_id, type) => void (type === 'Timeout' && timers++) }).enable();
  const decisions = await Promise.all(
    Array.from({ length: 2_000 }, (_, user) => spillway.check('work', { user })),
  );
  hook.disable();
  expect(decisions.filter(({ allowed }) => allowed)).toHaveLength(2_000);
  expect(timers).toBeLessThan(100);
});
