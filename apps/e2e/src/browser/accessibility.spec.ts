import { findings } from './axe';
import { expect, test } from './fixture';

const SHOP = '/env/default/services/shop';

/** Each page, and the buttons on it that open a dialog. */
const PAGES: Record<string, string[]> = {
  '/env/default': ['Degrade or recover…'],
  '/env/default/map': [],
  '/env/default/alerts': [],
  '/env/default/sla': ['New template'],
  '/env/default/schedules': ['Add schedule'],
  [SHOP]: ['Hold open'],
  [`${SHOP}/rules`]: ['Add rule', 'Import'],
  [`${SHOP}/rules?rule=per-customer`]: [],
  [`${SHOP}/degradation`]: ['Activate…', 'Edit the policy'],
  [`${SHOP}/experiments`]: ['New experiment'],
  [`${SHOP}/drills`]: ['New drill'],
  [`${SHOP}/sla`]: ['Edit SLA'],
  [`${SHOP}/alerts`]: [],
  [`${SHOP}/explain`]: [],
  [`${SHOP}/history`]: [],
  [`${SHOP}/instances`]: [],
  '/audit': [],
  '/users': ['Add user'],
  '/tokens': ['Create token'],
  '/webhooks': ['Add webhook'],
};

test('no page or dialog has a serious accessibility finding', async ({ page, demo }) => {
  test.slow();
  const reason = 'So that the banners show';
  const shop = '/environments/default/services/shop';
  await demo.api('PUT', `${shop}/degradation`, { preset: 'protect-core', reason });
  await demo.api('PUT', '/environments/default/shadow', { reason, for: '10m' });

  for (const [path, buttons] of Object.entries(PAGES)) {
    await page.goto(path);
    await expect(page.locator('h1')).toBeVisible();
    expect.soft(await findings(page), path).toEqual([]);
    for (const name of buttons) {
      await page.locator('#content').locator('button, a', { hasText: name }).first().click();
      await expect(page.getByRole('dialog')).toBeVisible();
      expect.soft(await findings(page, '[role=dialog]'), name).toEqual([]);
      await page.keyboard.press('Escape');
      await expect(page.getByRole('dialog')).toBeHidden();
    }
  }

  await page.context().clearCookies();
  for (const path of ['/sign-in', '/setup#code=unused']) {
    await page.goto(path);
    await expect(page.locator('h1')).toBeVisible();
    expect.soft(await findings(page), path).toEqual([]);
  }
});
