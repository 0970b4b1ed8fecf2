import { expect, test } from './fixture';
import { button, input } from './own-service';

const SHOP = '/env/default/services/shop';

test('an edit is previewed on recorded traffic, or else offered shadow mode', async ({ page }) => {
  await page.goto(`${SHOP}/rules?edit=catalog`);
  await input(page, 'Limit').fill('2');
  // The demo may have only just started, and each new limit asks again.
  let limit = 2;
  await expect(async () => {
    await input(page, 'Limit').fill(String((limit = 3 - limit)));
    await expect(page.getByText(/would have refused (over )?\d\d%/)).toBeVisible({
      timeout: 1_500,
    });
  }).toPass();
  await button(page, 'Show replay').click();
  await expect(page.getByRole('figure', { name: 'Replay of recent traffic' })).toBeInViewport();
  await expect(page.getByText(/Every request of \d+ instances was replayed/)).toBeVisible();
  await page.getByRole('button', { name: /^Use \d/ }).click();
  await expect(page.getByText('This would have refused nothing')).toBeVisible();

  await input(page, 'Per').fill('1d');
  await expect(page.getByText('The window of 1d is longer than')).toBeVisible();
  await button(page, 'Use shadow mode').click();
  await expect(page.getByRole('radio', { name: 'Shadow' })).toBeChecked();
});

test('a request is explained, and a past refusal is found by its key', async ({ page }) => {
  await page.goto(`${SHOP}/explain`);
  await input(page, 'Resource').fill('GET /products/7');
  await input(page, 'Attributes').fill('user=ada\ntier=vip\nheader.authorization=Bearer abc');
  await button(page, 'Explain').click();
  const rule = page.getByRole('listitem', { name: 'per-customer' });
  await expect(rule).toContainText('limit 100 per 10s · key ada · 100 left · set by policy');
  expect(page.url()).toContain('tier');
  expect(page.url()).not.toContain('Bearer');
  await input(page, 'Resource').fill('GET /admin/users');
  await button(page, 'Explain').click();
  await expect(page.getByText('Refused by no-admin, with HTTP 403')).toBeVisible();

  const log = page.getByRole('region', { name: 'Refusal log' });
  const rows = log.getByRole('row').filter({ hasText: 'revision' });
  await expect(async () => {
    await button(log, 'Search').click();
    await expect(rows.first()).toContainText('shop-', { timeout: 1_000 });
  }).toPass();
  await input(log, 'Key').fill('nobody-of-that-name');
  await button(log, 'Search').click();
  await expect(log.getByText('No refusal on record')).toBeVisible();
});
