import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { CreatedToken } from '@spillway/contracts';
import type * as Sdk from '@spillway/sdk';
import { tempDir, workspaceRoot } from '@spillway/testbed';
import { expect } from './fixture';
import { input, reviewAndSave, test } from './own-service';

const { Spillway }: typeof Sdk = createRequire(import.meta.url)(join(workspaceRoot(), 'libs/sdk'));

test('a limit is left to find itself, and its page charts where it stands', async ({
  page,
  demo,
  service,
}) => {
  await page.goto(`${service.url}/rules?new=search`);
  await page.getByRole('radiogroup', { name: 'Kind' }).getByText('Concurrency').click();
  await page.getByLabel('Find the limit from latency').check();
  await input(page, 'Ceiling').fill('10');
  await reviewAndSave(page);
  await expect(
    page.getByRole('listitem').getByText(/finds from latency .* from 1 to 10/),
  ).toBeVisible();
  expect(await service.rules()).toEqual([
    {
      name: 'search',
      kind: 'concurrency',
      match: { resource: 'search' },
      limit: 'auto',
      ceiling: 10,
    },
  ]);

  const scope = { environment: 'editing', service: service.name };
  const { token } = await demo.api<CreatedToken>('POST', '/tokens', {
    name: 'adaptive',
    role: 'sdk',
    ...scope,
  });
  const fleet = [1, 2].map(
    () => new Spillway({ url: demo.url, token, cacheDir: tempDir(), ...scope }),
  );
  try {
    await page.getByRole('link', { name: 'search', exact: true }).click();
    const chart = page.getByRole('figure', { name: 'Calls in flight' });
    await expect(chart.getByRole('listitem', { name: 'Limit' })).toHaveText('Limit18', {
      timeout: 20_000,
    });
  } finally {
    await Promise.all(fleet.map((instance) => instance.close()));
  }
});
