import { expect, it } from 'vitest';
import { MAX_LEARNED_ROUTES, RouteNames } from './route-names';

it('learns a bounded number of routes', () => {
  const names = new RouteNames({ routes: [] });
  const seen = new Set();
  for (let i = 0; i < 100_000; i++) {
    names.learn('GET', `/route-${i}`);
    seen.add(names.nameOf('GET', `/route-${i}`).resource);
  }
  expect(seen.size).toBe(MAX_LEARNED_ROUTES + 1);
});
