import { test as base, expect } from '@playwright/test';
import type { LiveState, Policy } from '@spillway/contracts';
import { spawnDemo, type RunningDemo } from '../running-demo';

export { expect };

const SHOP = '/environments/default/services/shop';

export interface BrowserDemo extends RunningDemo {
  /** The admin that `page` is signed in as. */
  user: { username: string; password: string };
  /** Ends all live state, puts back the seeded policy and heals payments. */
  reset(): Promise<void>;
}

/** Specs share one demo. Each starts with it reset, and with a session of its own. */
export const test = base.extend<{ signedIn: boolean }, { demo: BrowserDemo }>({
  demo: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const demo = await spawnDemo();
      const user = { username: 'tester', password: 'a password for tests' };
      await demo.api('POST', '/users', { ...user, role: 'admin' });
      const seeded = await demo.api<Policy>('GET', `${SHOP}/policy`);
      const reset = async (): Promise<void> => {
        await demo.setPayments('healthy');
        await demo.api('DELETE', `${SHOP}/degradation`);
        await demo.api('DELETE', '/environments/default/shadow');
        for (const { id } of await demo.api<LiveState[]>('GET', `${SHOP}/live`)) {
          await demo.api('DELETE', `${SHOP}/live/${id}`);
        }
        await demo.api('PUT', `${SHOP}/policy`, seeded);
      };
      await use({ ...demo, user, reset });
      await demo.kill('SIGINT');
    },
    { scope: 'worker', timeout: 90_000 },
  ],

  signedIn: [true, { option: true }],

  baseURL: ({ demo }, use) => use(demo.url),

  page: async ({ page, demo, signedIn }, use) => {
    await demo.reset();
    if (signedIn) {
      const headers = { origin: demo.url };
      await expect(
        await page.request.post('/api/v1/session', { data: demo.user, headers }),
      ).toBeOK();
    }
    await use(page);
  },
});
