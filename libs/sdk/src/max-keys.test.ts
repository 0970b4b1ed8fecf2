import { expect, it } from 'vitest';
import { rate, snapshotOf, startFakeServer } from '../test/fake-server';

it('holds the keys of fleet-wide rules to `maxKeys` too', async () => {
  const server = await startFakeServer(
    snapshotOf(1, [rate(5, { scope: 'cluster', by: ['user'] })]),
  );
  const spillway = server.connect({ maxKeys: 20 });
  await spillway.ready();
  await Promise.all(Array.from({ length: 200 }, (_, user) => spillway.check('work', { user })));
  const keyCounts = () => server.reports().flatMap(({ rules }) => rules.map(({ keys }) => keys));
  await expect.poll(keyCounts).not.toEqual([]);
  expect(Math.max(...keyCounts())).toBe(20);
});
