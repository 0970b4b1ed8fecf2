import { expect } from './fixture';
import { button, input, LOGIN, test } from './own-service';

test('a user is added, changed and deleted', async ({ page, request }) => {
  const signIn = async (password: string) => {
    const response = await request.post('/api/v1/session', {
      data: { username: 'newcomer', password },
      headers: { origin: new URL(page.url()).origin },
    });
    return response.ok() ? (await response.json()).role : response.status();
  };
  const manage = async (action: string) => {
    await button(page, 'Manage newcomer').click();
    await page.getByRole('menuitem', { name: action }).click();
  };
  const dialog = page.getByRole('dialog');
  await page.goto('/users');
  await button(page, 'Add user').click();
  await input(dialog, 'Username').fill('Newcomer');
  await input(dialog, 'Password').fill('short');
  await button(dialog, 'Add user').click();
  await expect(dialog.getByText('must be 12 characters or more')).toBeVisible();
  await input(dialog, 'Password').fill('the first password');
  await button(dialog, 'Add user').click();

  await manage('Change role');
  await dialog.getByRole('radio', { name: 'Operator' }).check();
  await button(dialog, 'Change role').click();
  await manage('Set password');
  await input(dialog, 'New password').fill('the second password');
  await button(dialog, 'Set password').click();
  await expect(dialog).toBeHidden();
  expect(await signIn('the second password')).toBe('operator');

  await manage('Delete');
  await button(dialog, 'Delete user').click();
  await expect(page.getByRole('row', { name: /newcomer/ })).toBeHidden();
  expect(await signIn('the second password')).toBe(401);
});

test('a token is shown once, works only in its scope, and is revoked', async ({
  page,
  request,
}) => {
  const dialog = page.getByRole('dialog');
  await page.goto('/tokens');
  await button(page, 'Create token').click();
  await input(dialog, 'Name').fill('wallboard');
  await dialog.getByRole('radio', { name: 'Viewer' }).check();
  await input(dialog, 'Service').fill('shop');
  await button(dialog, 'Create token').click();
  const token = await input(dialog, 'token').innerText();
  await button(dialog, 'I have copied it').click();
  await expect(page.getByRole('row', { name: /wallboard/ })).toContainText('default / shop');
  await expect(page.getByText(token)).toBeHidden();

  const read = async (service: string) => {
    const headers = { authorization: `Bearer ${token}` };
    return (
      await request.get(`/api/v1/environments/default/services/${service}/policy`, { headers })
    ).status();
  };
  expect([await read('shop'), await read('other')]).toEqual([200, 403]);
  await button(page, 'Revoke wallboard').click();
  await button(dialog, 'Revoke token').click();
  await expect(page.getByRole('row', { name: /wallboard/ })).toBeHidden();
  expect(await read('shop')).toBe(401);
});

test('a viewer is offered no action', async ({ page, demo, service }) => {
  const data = { username: 'onlooker', password: 'only here to look' };
  await demo.api('POST', '/users', { ...data, role: 'viewer' });
  await page.request.post('/api/v1/session', { data, headers: { origin: demo.url } });
  await service.save(LOGIN);
  await service.save({ ...LOGIN, limit: 6 });
  const actions = page.getByRole('button', { name: /^(Add|Edit|Delete|Restore|Review|Create)/ });
  for (const [url, text] of [
    [`${service.url}/rules?edit=login`, 'View as YAML'],
    [`${service.url}/history?revision=1`, '+ limit: 5'],
    ['/tokens', 'Only admins see this page'],
  ] as const) {
    await page.goto(url);
    await expect(page.getByText(text)).toBeVisible();
    await expect(actions).toHaveCount(0);
  }
});
