import type { Policy } from '@spillway/contracts';
import { expect } from './fixture';
import { button, input, reviewAndSave, test } from './own-service';

test('declares an SLA in shadow, enforces it, and moves it to an edited template', async ({
  page,
  demo,
  service,
}) => {
  const path = (name: string): string => `/environments/editing/services/${name}/policy`;
  const slaOf = async (name: string) => (await demo.api<Policy>('GET', path(name))).sla;
  await service.save();
  await page.goto('/env/editing/sla');
  await button(page, 'New template').click();
  await input(page, 'Name').fill('browser');
  await button(page, 'Create').click();
  const card = page.getByRole('group', { name: 'Template browser' });
  await expect(card).toContainText('0 services');
  await demo.api('PUT', path('stays'), { sla: { template: 'browser', dailyQps: 1, peakQps: 1 } });

  await page.getByRole('link', { name: service.name, exact: true }).click();
  await button(page, 'Declare an SLA').click();
  const panel = page.getByRole('dialog');
  await input(panel, 'Daily QPS').fill('100');
  await input(panel, 'Peak QPS').fill('50');
  await button(page, 'Review change').click();
  await expect(panel.getByText('must be at least dailyQps').first()).toBeVisible();
  await input(panel, 'Peak QPS').fill('150');
  await expect(panel.getByRole('group', { name: 'sla.rate' })).toContainText('300 times a second');
  await input(panel, 'Template').click();
  await page.getByRole('option', { name: 'browser' }).click();
  await expect(panel.getByRole('group', { name: 'sla.rate' })).toContainText('200 times a second');
  await input(panel.getByRole('group', { name: 'sla.concurrency' }), 'Limit').fill('40');
  await reviewAndSave(page);

  await button(page, 'Enforce the SLA').click();
  await button(panel, 'Enforce').click();
  await expect(panel).toBeHidden();
  expect(await slaOf(service.name)).toEqual({
    template: 'browser',
    templateVersion: 1,
    dailyQps: 100,
    peakQps: 150,
    overrides: { rules: { 'sla.concurrency': { limit: 40 } } },
  });

  await page.getByRole('link', { name: 'SLAs' }).click();
  await button(card, 'Edit').click();
  await input(panel, 'Burst multiple').fill('5');
  await expect(panel).toContainText('Burst multiple 2× → 5× · sla.rate 200 → 500');
  await panel.getByRole('checkbox', { name: service.name }).check();
  await button(panel, 'Save version 2 and move 1 service').click();
  await expect(card).toContainText('1 on an older version');
  expect((await slaOf('stays'))!.templateVersion).toBe(1);

  await page.goto(`${service.url}/rules`);
  await expect(page.getByRole('listitem').filter({ hasText: 'sla.rate' })).toContainText(
    '500 times a second',
  );
});
