import { randomUUID } from 'node:crypto';
import type { Page } from '@playwright/test';
import { findings } from './axe';
import { expect, test } from './fixture';
import { button, input } from './own-service';

const choose = async (page: Page, picker: string, option: string) => {
  await page.getByPlaceholder(picker).click();
  await page.getByRole('option', { name: option, exact: true }).click();
};

async function draft(page: Page, name: string, share: string, feature: string) {
  await page.goto('/env/default/services/shop');
  await page.getByRole('tab', { name: 'Experiments' }).click();
  await button(page, 'New experiment').click();
  await input(page, 'Name').fill(name);
  await input(page, 'Share').fill(share);
  await choose(page, 'Change a feature', feature);
}

/** The different answers that many new customers get from the shops. */
async function answers(shops: string[], path: string, read: (response: Response) => unknown) {
  const all = Array.from({ length: 45 }, async (_, i) =>
    read(await fetch(shops[i % shops.length] + path, { headers: { 'x-user': randomUUID() } })),
  );
  return [...new Set(await Promise.all(all))].sort();
}

test('an experiment goes from creation to promotion', async ({ page, demo }) => {
  test.slow();
  const images = () =>
    answers(
      demo.shops,
      '/products/1',
      async (response) => /high|low/.exec(await response.text())?.[0],
    );
  await draft(page, 'small-images', '25%', 'image-quality');
  await input(page, 'image-quality in the treatment').fill('low');
  await choose(page, 'Change a rule', 'catalog');
  await input(page, 'Limit').fill('400');
  await button(page, 'Review change').click();
  await expect(page.getByRole('dialog')).toContainText(
    /25% of traffic, assigned by user.*image-quality is “low”.*limit from 200 to 400/,
  );
  await button(page, 'Start experiment').click();
  const heading = page.getByRole('region', { name: 'small-images' });
  await expect(heading).toContainText('Guardrails will halt it');
  await expect.poll(images).toEqual(['high', 'low']);

  await button(page, 'Pause').click();
  await expect(heading).toContainText('tester paused it');
  await expect.poll(images).toEqual(['high']);
  await button(page, 'Resume').click();
  await button(page, 'Ramp').click();
  await button(page, 'Ramp to 50%').click();
  const row = (name: string) => page.getByRole('row', { name });
  await expect(row('Share')).toContainText(/\d%50% intended.*\d%50% intended/);
  await expect(row('P50')).toContainText(/ms to .*ms to .*ms to /);
  await expect(heading).toContainText('No harm');
  await expect(page.getByRole('figure', { name: 'Latency by group' })).toBeVisible();
  expect(await findings(page)).toEqual([]);

  await button(page, 'Promote').click();
  await expect(page.getByRole('dialog')).toContainText('+ image-quality: low');
  expect(await findings(page, '[role=dialog]')).toEqual([]);
  await button(page.getByRole('dialog'), 'Promote').click();
  await expect(page.getByText('No experiment is running')).toBeVisible();
  await expect.poll(images).toEqual(['low']);
});

test('a harmful experiment is halted with nobody acting', async ({ page, demo }) => {
  const statuses = () =>
    answers(demo.shops, '/products', async (response) => (await response.text(), response.status));
  await draft(page, 'new-catalog', '50%', 'new-catalog');
  await button(page, 'Review change').click();
  await button(page, 'Start experiment').click();
  await expect.poll(statuses).toContain(500);
  await expect(page.getByRole('region', { name: 'new-catalog' })).toContainText(
    /The treatment fails [\d.]+% of calls.*A guardrail halted it/,
  );
  await expect(button(page, 'Promote')).toBeDisabled();
  await expect.poll(statuses).toEqual([200]);

  await page.getByRole('tab', { name: 'Overview' }).click();
  await page.getByRole('link', { name: 'Experiment halted: new-catalog' }).click();
  await page.getByRole('link', { name: 'new-catalog', exact: true }).click();
  await button(page, 'Roll back').click();
  await button(page.getByRole('dialog'), 'Roll back').click();
  await expect(page.getByText('No experiment is running')).toBeVisible();
});
