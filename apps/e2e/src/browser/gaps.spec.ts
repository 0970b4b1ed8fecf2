import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Sdk from '@spillway/sdk';
import { workspaceRoot } from '@spillway/testbed';
import { expect } from './fixture';
import { LOGIN, test } from './own-service';

const { Spillway }: typeof Sdk = createRequire(import.meta.url)(join(workspaceRoot(), 'libs/sdk'));

test('once no instance reports, resources and rules show a gap', async ({
  page,
  demo,
  service,
}) => {
  await service.save(LOGIN);
  const { url, adminToken: token } = demo;
  const options = { url, token, environment: 'editing', service: service.name };
  const instance = new Spillway({ ...options, cacheDir: false, logger: false });
  const row = page.getByRole('row').filter({ hasText: 'search' });
  try {
    await instance.ready();
    await instance.check('search', {}, { direction: 'inbound' });
    await page.goto(service.url);
    await expect(row).toContainText(/\d/);
  } finally {
    await instance.close();
  }
  await expect(row).not.toContainText(/\d/, { timeout: 20_000 });
  await expect(row).toContainText('–');
  await page.goto(`${service.url}/rules`);
  await expect(page.getByText('No recent reports')).toBeVisible();
});
