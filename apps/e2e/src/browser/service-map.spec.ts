import { expect, test } from './fixture';

test('the map shows a breaker opening without moving, and is walked by keyboard', async ({
  page,
  demo,
}) => {
  await page.goto('/env/default');
  await page.getByRole('link', { name: 'Service map' }).click();
  const map = page.getByRole('region', { name: /^(Who calls what|Around)/ });
  const places = map.locator('[aria-pressed]');
  await expect(places).toHaveCount(7);
  const payments = map.getByRole('button', { name: /^payments/ });
  const before = await payments.boundingBox();

  await demo.api('POST', '/environments/default/services/shop/holds', {
    rule: 'payments',
    state: 'open',
    reason: 'To see it on the map',
  });
  await expect(payments).toContainText('Breaker open');
  expect(await payments.boundingBox()).toEqual(before);
  const rows = page.getByRole('region', { name: 'Calls', exact: true }).locator('tbody tr');
  await expect(rows.first()).toContainText('payments');

  await payments.press('Enter');
  await expect(page).toHaveURL(/focus=%40payments/);
  await expect(payments).toBeFocused();
  await expect(rows).toHaveCount(1);
  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('Enter');
  await map.getByRole('link', { name: 'shop' }).click();
  await expect(page).toHaveURL(/services\/shop$/);
});
