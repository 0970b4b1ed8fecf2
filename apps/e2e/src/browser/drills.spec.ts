import { findings } from './axe';
import { expect, test } from './fixture';
import { button, input } from './own-service';

test('a drill opens the payment breaker, is stopped from the banner, and leaves a report', async ({
  page,
}) => {
  test.slow();
  await page.goto('/env/default/services/shop/drills');
  const takingPart = page.getByRole('region', { name: 'Who takes part' });
  await expect(takingPart).toContainText('Opted in: shop-1, shop-2, shop-3');
  await button(page, 'New drill').click();
  const dialog = page.getByRole('dialog');
  await input(dialog, 'Into').selectOption('payments');
  await input(dialog, 'Fault').selectOption('Errors');
  await input(dialog, 'Share of calls').fill('100');
  await input(dialog, 'Of').selectOption('POST /checkout');
  await input(dialog, 'Judged over').fill('2s');
  await input(dialog, 'Reason').fill('Checkout outlives payments');
  await button(dialog, 'Start drill').click();
  await expect(dialog).toContainText('a bare number is ambiguous');
  await input(dialog, 'Share of calls').fill('100%');
  // A loaded machine can leave two seconds without a report, and then a drill rightly does not start.
  await expect(async () => {
    if (await dialog.isVisible()) await button(dialog, 'Start drill').click({ timeout: 2_000 });
    await expect(dialog).toBeHidden({ timeout: 2_000 });
  }).toPass();

  const breakers = page.getByRole('region', { name: 'Breakers that opened' });
  await expect(breakers).toContainText(/payments on payments opened \d+ time/, { timeout: 30_000 });
  await page.getByRole('tab', { name: 'Alerts' }).click();
  await expect(page.getByText('A drill is running on shop')).toBeVisible();
  await button(page, 'Stop the drill on shop').click();
  await expect(page.getByText('A drill is running on shop')).toBeHidden();
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText(
    /Drill stopped.*Drill started: errors into 100% of the calls to payments, for 1m/,
  );

  await page.getByRole('tab', { name: 'Drills' }).click();
  await page.getByRole('link', { name: 'Checkout outlives payments' }).first().click();
  const report = page.getByRole('region', { name: 'Drill report' });
  await expect(report).toContainText('tester stopped it');
  const stat = (name: string) => report.getByRole('group', { name });
  await expect(stat('Time to recover')).toContainText(/\d s|At once/, { timeout: 30_000 });
  await expect(stat('Faults injected')).toContainText(/([1-9]\d*)in \1 calls/);
  await expect(page.getByRole('row', { name: 'Availability' }).getByRole('cell')).toHaveText([
    '100%',
    '100%',
    '100%',
  ]);
  await expect(breakers).toContainText('payments on payments opened');
  expect(await findings(page)).toEqual([]);
});
