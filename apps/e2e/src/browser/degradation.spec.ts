import { randomUUID } from 'node:crypto';
import type { Page } from '@playwright/test';
import { expect } from './fixture';
import { button, input, reviewAndSave, test } from './own-service';

const PRESETS = {
  features: { extras: true },
  presets: [{ name: 'lean', level: 1, features: { extras: false } }],
};

const banner = (page: Page) => page.getByRole('region', { name: 'Degraded services' });

test('level 1 removes recommendations on every shop but for VIPs, until it is recovered', async ({
  page,
  demo,
}) => {
  const recommending = (tier: string) =>
    Promise.all(
      demo.shops.map(async (shop) => {
        const headers = { 'x-user': randomUUID(), 'x-tier': tier };
        const response = await fetch(`${shop}/products/1`, { headers });
        expect(response.status).toBe(200);
        return 'recommendations' in ((await response.json()) as object);
      }),
    );
  await expect.poll(() => recommending('standard')).toEqual([true, true, true]);

  await page.goto('/env/default/services/shop/degradation');
  await button(page, 'Activate level 1…').click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('Feature recommendations is off.');
  await expect(dialog).toContainText('spared these changes when tier is vip');
  await input(dialog, 'Reason').fill('Sale traffic');
  await input(dialog, 'Ends').selectOption('15m');
  await button(dialog, 'Activate level 1').click();

  const now = page.getByRole('region', { name: 'Level now' });
  await expect(now).toContainText(/Level 1 · protect-core.*Applied on 3 of 3 instances/);
  expect(await recommending('standard')).toEqual([false, false, false]);
  expect(await recommending('vip')).toEqual([true, true, true]);

  await page.getByRole('link', { name: 'Audit log' }).click();
  await expect(page.getByRole('heading', { name: 'Audit log' })).toBeVisible();
  await expect(banner(page)).toContainText(
    /shop is degraded to level 1.*Set by tester.*“Sale traffic”\. Ends by itself in 1\d min/,
  );
  await button(banner(page), 'Recover shop').click();
  await expect(banner(page)).toBeHidden();
  await expect.poll(() => recommending('standard')).toEqual([true, true, true]);
});

test('many services are degraded and recovered at once, and a viewer only sees it', async ({
  page,
  demo,
}) => {
  for (const service of ['billing', 'cart', 'mail']) {
    await demo.api('PUT', `/environments/many/services/${service}/policy`, PRESETS);
  }
  const signIn = (data: object) =>
    page.request.post('/api/v1/session', { data, headers: { origin: demo.url } });
  const dialog = page.getByRole('dialog');

  await page.goto('/env/many');
  await button(page, 'Degrade or recover…').click();
  await dialog.getByText('Level 2', { exact: true }).click();
  await input(dialog, 'cart').check();
  await input(dialog, 'mail').check();
  await expect(dialog.getByText('Feature extras is off.')).toHaveCount(2);
  await input(dialog, 'Reason').fill('Database failover');
  await button(dialog, 'Degrade 2 services').click();
  await expect(dialog).toContainText('mail is at level 1');
  await button(dialog, 'Done').click();
  await expect(page.locator('tbody tr')).toContainText([
    /cart.*Degraded: level 1/,
    /mail.*Degraded: level 1/,
    /billing/,
  ]);

  const viewer = { username: 'bystander', password: 'only here to look' };
  await demo.api('POST', '/users', { ...viewer, role: 'viewer' });
  await signIn(viewer);
  await page.goto('/env/many/services/cart/degradation');
  await expect(banner(page)).toContainText(/mail is degraded.*Lasts until someone recovers it/);
  await expect(page.getByRole('article', { name: 'Level 1' })).toContainText('Active');
  await expect(page.getByRole('button', { name: /^(Recover|Activate|Change|Edit)/ })).toHaveCount(
    0,
  );

  await signIn(demo.user);
  await page.goto('/env/default');
  await page.getByRole('link', { name: '2 services degraded in many' }).click();
  await button(banner(page), 'Recover many…').click();
  await input(dialog, 'Select all (2)').check();
  await input(dialog, 'Reason').fill('The database is back');
  await button(dialog, 'Recover 2 services').click();
  await expect(dialog).toContainText('mail is at level 0');
  await expect(banner(page)).toBeHidden();
});

test('the empty tab leads to the editor, whose diff says features and presets', async ({
  page,
  service,
}) => {
  await service.save();
  await page.goto(`${service.url}/degradation`);
  const example = await input(page, 'example presets').innerText();
  await button(page, 'Edit the policy').click();
  await input(page, 'Policy as YAML').fill(example);
  await reviewAndSave(page);
  await expect(page.getByRole('article', { name: 'Level 1' })).toContainText(
    'P99 is above 500 milliseconds for 30 seconds.',
  );

  await page.getByRole('tab', { name: 'History' }).click();
  await page
    .getByRole('button', { name: /^Revision/ })
    .first()
    .click();
  await expect(page.getByRole('dialog')).toContainText(
    /Feature recommendations.*At level 0 it is on.*Preset protect-core.*Feature recommendations is off/,
  );
});
