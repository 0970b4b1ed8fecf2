import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { CreatedToken } from '@spillway/contracts';
import type * as Sdk from '@spillway/sdk';
import { tempDir, workspaceRoot } from '@spillway/testbed';
import { expect } from './fixture';
import { button, input, LOGIN, test } from './own-service';

// The built package, which is what a service would run.
const { Spillway }: typeof Sdk = createRequire(import.meta.url)(join(workspaceRoot(), 'libs/sdk'));

test('a refused key is listed, looked up and reset', async ({ page, demo, service }) => {
  await service.save({ ...LOGIN, exact: true, onStoreFailure: 'refuse' });
  const scope = { environment: 'editing', service: service.name };
  const { token } = await demo.api<CreatedToken>('POST', '/tokens', {
    name: 'keys',
    role: 'sdk',
    ...scope,
  });
  const spillway = new Spillway({ url: demo.url, token, cacheDir: tempDir(), ...scope });
  const allowed = async () => (await spillway.check('login', { user: 'ada' })).allowed;
  try {
    await page.goto(`${service.url}/rules`);
    await page.getByRole('link', { name: 'login' }).click();
    await input(page, 'user').fill('ada');
    await button(page, 'Look up').click();
    await expect(page.getByText('5 of 5 left')).toBeVisible();

    const spent = async () => !(await allowed()) && page.getByText('0 of 5 left').isVisible();
    await expect.poll(spent, { intervals: [50] }).toBe(true);
    await button(page, 'Look up ada').click();
    await expect(page.getByText('0 of 5 left')).toBeVisible();
    await button(page, 'Reset').click();
    await button(page, 'Reset counter').click();
    await expect(page.getByText('5 of 5 left')).toBeVisible();
    await expect.poll(allowed).toBe(true);
  } finally {
    await spillway.close();
  }
});
