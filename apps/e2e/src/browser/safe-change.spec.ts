import type { Page } from '@playwright/test';
import { expect } from './fixture';
import { button, input, LOGIN, test } from './own-service';

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const row = (page: Page, name: string) =>
  page.getByRole('listitem').filter({ has: page.getByRole('link', { name, exact: true }) });

test('a rule is tried, watched under the shadow switch, and reverted', async ({ page, demo }) => {
  const statuses = () =>
    Promise.all(demo.shops.map(async (shop) => (await fetch(`${shop}/products/1`)).status));
  const closed = {
    kind: 'rate',
    match: { path: '/products/:id' },
    limit: 0,
    per: '1s',
    scope: 'instance',
  };
  await demo.api('PUT', '/environments/default/services/shop/rules/closed?try=10m', closed);
  await expect.poll(statuses).toEqual([429, 429, 429]);

  await page.goto('/env/default');
  const trials = region(page, 'Changes on trial');
  await expect(trials).toContainText(
    /shop has a change on trial.*Added closed.*Reverts in \d+:\d\d/,
  );
  await button(page, 'Put all in shadow…').click();
  await input(page, 'Reason').fill('Limits look wrong');
  await button(page, 'Put all of default in shadow').click();
  await expect.poll(statuses).toEqual([200, 200, 200]);
  await page.goto('/env/default/services/shop/rules?rule=closed');
  await expect(region(page, 'In shadow')).toContainText(/All of default.*“Limits look wrong”/);
  await expect(region(page, 'Who would be refused')).toContainText('GET /products/:id from ');
  await button(page, 'End the shadow of default').click();
  await expect.poll(statuses).toEqual([429, 429, 429]);
  await button(trials, 'Revert the change to shop').click();
  await expect.poll(statuses).toEqual([200, 200, 200]);
});

test('an edit goes on trial from its review, and a schedule then doubles it', async ({
  page,
  demo,
  service,
}) => {
  await service.save(LOGIN);
  const other = `${service.name}-too`;
  await demo.api('PUT', `/environments/editing/services/${other}/policy`, { rules: [LOGIN] });
  await page.goto(`${service.url}/rules?edit=login`);
  await input(page, 'Limit').fill('7');
  await button(page, 'Review change').click();
  await button(page, 'Try for 10 minutes').click();
  await expect(row(page, 'login')).toContainText(/Now, on trial: .* 7 times/);
  await button(page, `Revert the change to ${service.name}`).click();
  await page.getByRole('tab', { name: 'History' }).click();
  await button(page, 'Review it again…').click();
  await button(page, 'Try for 10 minutes').click();
  await expect(region(page, 'Changes on trial')).toContainText('limit 5 → 7');
  expect(await service.rules()).toEqual([LOGIN]);
  await page.getByRole('link', { name: 'Schedules' }).click();
  await button(page, `Confirm the change to ${service.name}`).click();
  await expect.poll(service.rules).toEqual([{ ...LOGIN, limit: 7 }]);

  await button(page, 'Add schedule').click();
  await input(page, 'Name').fill('sale');
  await page.getByRole('combobox', { name: 'Services' }).click();
  for (const name of [service.name, other])
    await page.getByRole('option', { name, exact: true }).click();
  await input(page, 'From').fill('2020-01-01T00:00');
  await input(page, 'Until').fill('2999-01-01T00:00');
  await expect(region(page, 'What it will do')).toContainText(/login 7 → 14.*login 5 → 10/);
  await button(page, 'Add to 2 services').click();
  await region(page, 'In force now').getByRole('link', { name: service.name, exact: true }).click();
  await expect(row(page, 'login')).toContainText(/Now, by schedule sale: .* 14 times/);
  await page.goBack();
  await button(page, 'Remove sale').click();
  await button(page, 'Remove from 2 services').click();
  await expect(page.getByText('Nothing is scheduled')).toBeVisible();
});
