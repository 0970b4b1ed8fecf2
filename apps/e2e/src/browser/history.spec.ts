import { expect } from './fixture';
import { button, input, LOGIN, test } from './own-service';

test('a revision shows its diff, and restoring it is audited with its reason', async ({
  page,
  service,
}) => {
  for (const limit of [5, 6, 7]) await service.save({ ...LOGIN, limit });
  await page.goto(`${service.url}/history`);
  await button(page, 'Revision 2').click();
  await expect(page.getByRole('dialog')).toContainText('- limit: 5+ limit: 6');
  await button(page, 'Restore this revision…').click();
  await expect(page.getByRole('dialog')).toContainText('- limit: 7+ limit: 6');
  await input(page, 'Reason').fill('<b>7</b> & more was too many');
  await button(page, 'Restore').click();
  await expect(page.getByRole('row', { name: /Revision 4/ })).toContainText('<b>7</b> & more');
  expect(await service.rules()).toEqual([{ ...LOGIN, limit: 6 }]);

  await page.goto('/audit');
  await input(page, 'Search people, actions and reasons').fill('& more was');
  await expect(page).toHaveURL(/search=%26\+more\+was/);
  await page.reload();
  await expect(page.locator('tbody tr')).toHaveText([/tester.*<b>7<\/b> & more was too many/]);
  await page.getByRole('link', { name: `${service.name} #4` }).click();
  await expect(page.getByRole('dialog', { name: 'Revision 4' })).toBeVisible();
});

test('the audit log pages through one service', async ({ page, service }) => {
  for (let limit = 1; limit <= 27; limit++) await service.save({ ...LOGIN, limit });
  await page.goto(`/audit?environment=editing&service=${service.name}&since=1h`);
  const rows = page.locator('tbody tr');
  await expect(rows).toHaveCount(25);
  await button(page, 'Older').click();
  await expect(rows).toHaveText([/#2/, /#1/]);
  await button(page, 'Newest').click();
  await expect(rows.first()).toContainText('#27');
});
