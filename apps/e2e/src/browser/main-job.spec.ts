import type { Page } from '@playwright/test';
import { expect, test } from './fixture';

const SHOP = '/env/default/services/shop';

async function statusOf(url: string, method = 'GET') {
  const response = await fetch(url, { method });
  await response.arrayBuffer();
  return response.status;
}

async function signIn(page: Page, username: string, password: string) {
  await page.getByRole('textbox', { name: 'Username' }).fill(username);
  await page.getByLabel('Password', { exact: true }).fill(password);
  await page.keyboard.press('Enter');
}

async function signOut(page: Page) {
  await page.getByRole('button', { name: 'Account' }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
}

test.describe('from a signed-out browser', () => {
  test.use({ signedIn: false });

  test('the printed link signs in, and a lowered limit reaches shop and chart', async ({
    page,
    demo,
  }) => {
    await page.goto(demo.signInLink);
    await page.getByRole('link', { name: 'shop', exact: true }).click();
    await expect(page.getByRole('status', { name: 'Connection' })).toHaveText('Live');
    await page.getByRole('link', { name: 'GET /products', exact: true }).click();

    const chart = page.getByRole('figure', { name: 'Requests a second' });
    const refused = chart.getByRole('listitem', { name: 'Refused' });
    await expect(chart).toContainText('Limit now 200/s');
    await expect(refused).toHaveText('Refused0/s');
    expect(await statusOf(`${demo.shops[0]}/products`)).toBe(200);

    await page.getByRole('link', { name: 'Open catalog for GET /products' }).click();
    await page.getByRole('textbox', { name: 'Limit', exact: true }).fill('5');
    await page.getByRole('button', { name: 'Review change' }).click();
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    await expect(page.getByText('Applied on 3 of 3 instances')).toBeVisible();
    for (const shop of demo.shops) await expect.poll(() => statusOf(`${shop}/products`)).toBe(429);

    await page.getByRole('tab', { name: 'Overview' }).click();
    await expect(chart).toContainText('Limit now 5/s');
    await expect(refused).toHaveText(/^Refused[1-9]/);
    await expect(chart.getByText(/^rev \d+$/).last()).toBeVisible();
    await expect(page.getByRole('region', { name: 'Wrong now' })).toContainText(
      'Refusing: catalog',
    );
  });

  test('a viewer signs in at the address asked for, and is offered no action', async ({
    page,
    demo,
  }) => {
    const viewer = { username: 'watcher', password: 'only here to look' };
    await demo.api('POST', '/users', { ...viewer, role: 'viewer' });
    await page.goto(`${SHOP}?range=5m`);
    await signIn(page, viewer.username, 'not the password');
    await expect(page.getByRole('alert')).toContainText(/password/i);
    await signIn(page, viewer.username, viewer.password);

    await expect(page.getByRole('radio', { name: '5m', exact: true })).toBeChecked();
    await expect(page.getByRole('article', { name: 'Breaker payments' })).toBeVisible();
    await expect(page.getByRole('link', { name: 'GET /products', exact: true })).toBeVisible();
    await expect(page.getByRole('button', { name: /^Hold / })).toHaveCount(0);
    await expect(page.getByRole('link', { name: /^(Add a rule|Users$|Tokens$)/ })).toHaveCount(0);

    await page.getByRole('button', { name: 'Account' }).click();
    await page.getByRole('menuitem', { name: 'Change password' }).click();
    await page.getByLabel('Current password').fill(viewer.password);
    await page.getByLabel('New password').fill('a second password');
    await page.getByLabel('Type it again').fill('a second password');
    await page.keyboard.press('Enter');
    await expect(page.getByText('Your password is changed.')).toBeVisible();

    await signOut(page);
    await page.reload();
    await signIn(page, viewer.username, 'a second password');
    await expect(page.getByRole('heading', { name: 'shop' })).toBeVisible();
  });
});

test('the payment breaker opens and closes on screen, and no row moves under the pointer', async ({
  page,
  demo,
}) => {
  await page.goto(SHOP);
  const tile = page.getByRole('article', { name: 'Breaker payments' });
  const state = tile.getByRole('status', { name: 'State' });
  await expect(state).toHaveText('Closed');

  const resources = page.getByRole('region', { name: 'Resources' }).getByRole('table');
  const names = resources.getByTitle(/^Chart /);
  await expect(names.filter({ hasText: 'payments' })).toBeVisible();
  await expect(names.first()).not.toHaveText('payments');
  await resources.hover();
  const order = await names.allTextContents();

  await demo.setPayments('failing');
  await expect(state).toHaveText('Open');
  await expect(tile).toContainText(/probe in \d+ s/);
  await expect(tile).toContainText(/fail/);
  await expect(page.getByRole('region', { name: 'Wrong now' })).toContainText(
    'Breaker open: payments',
  );

  expect((await names.allTextContents()).slice(0, order.length)).toEqual(order);
  await page.mouse.move(0, 0);
  await expect(names.first()).toHaveText('payments');

  await demo.setPayments('healthy');
  await expect(state).toHaveText('Closed');
});

test('an operator holds the breaker open for the fleet, then releases it', async ({ page }) => {
  await page.goto(SHOP);
  const tile = page.getByRole('article', { name: 'Breaker payments' });
  const state = tile.getByRole('status', { name: 'State' });
  await expect(state).toHaveText('Closed');

  await tile.getByRole('button', { name: 'Hold open' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Reason').fill('<b>bank</b> maintenance');
  await dialog.getByLabel('Ends').selectOption('5m');
  await dialog.getByRole('button', { name: 'Hold open' }).click();
  await expect(state).toHaveText('Held open');
  await expect(tile.getByText('open', { exact: true })).toHaveCount(3);
  await expect(tile).toContainText('tester holds it open for 5 min more: <b>bank</b> maintenance');
  await expect(
    page.getByRole('link', { name: 'Open payments, which is refusing payments' }),
  ).toBeVisible();

  await tile.getByRole('button', { name: 'Release' }).click();
  await expect(state).toHaveText('Closed');
  await expect(tile.getByRole('button', { name: 'Hold open' })).toBeVisible();
});

test('a lost connection shows, and heals without a reload', async ({ page }) => {
  let socketsPass = false;
  await page.routeWebSocket(/watch/, (socket) =>
    socketsPass ? socket.connectToServer() : socket.close(),
  );
  await page.goto('/');
  const connection = page.getByRole('status', { name: 'Connection' });
  await expect(connection).toHaveText('Reconnecting');

  await page.route('**/api/**', (route) => route.abort());
  await expect(connection).toHaveText('Offline');
  await expect(page.getByRole('link', { name: 'shop', exact: true })).toBeVisible();

  socketsPass = true;
  await expect(connection).toHaveText('Live');
});
