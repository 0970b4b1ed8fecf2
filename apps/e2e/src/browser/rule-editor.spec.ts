import type { Page } from '@playwright/test';
import { expect } from './fixture';
import { button, input, LOGIN, reviewAndSave, test } from './own-service';

const view = (page: Page, name: string) =>
  page.getByRole('radiogroup', { name: 'View' }).getByText(name).click();

test('a first rule is made in the form, with errors at the field', async ({ page, service }) => {
  await page.goto(`${service.url}/rules?new=${encodeURIComponent('POST /orders')}`);
  await input(page, 'Per').fill('5');
  await button(page, 'Review change').click();
  await expect(input(page, 'Limit')).toHaveAccessibleDescription(/is required/);
  await expect(input(page, 'Per')).toHaveAccessibleDescription(/a bare number is ambiguous/);

  await input(page, 'Limit').fill('100');
  await input(page, 'Per').fill('1s');
  await page.getByRole('combobox', { name: 'Count by' }).fill('user');
  await input(page, 'Limit').focus();
  await expect(
    page.getByText('The fleet will admit 100 calls a second for each key'),
  ).toBeVisible();
  await reviewAndSave(page);

  await expect(page.getByText('Saved as revision 1')).toBeVisible();
  await expect(
    page
      .getByRole('listitem')
      .getByText('Each user may call POST /orders 100 times a second, across the fleet.'),
  ).toBeVisible();
  expect(await service.rules()).toEqual([
    {
      name: 'post-orders',
      kind: 'rate',
      match: { method: 'POST', path: '/orders' },
      limit: 100,
      per: '1s',
      by: ['user'],
      scope: 'cluster',
    },
  ]);
});

test('an allow list is built condition by condition', async ({ page, service }) => {
  await page.goto(`${service.url}/rules`);
  await button(page, 'Add rule').click();
  await input(page, 'Name').fill('office');
  await page.getByRole('radiogroup', { name: 'Kind' }).getByText('Access').click();
  await page.getByText('Allow only some').click();
  await button(page, 'Add allowed callers').click();
  const allowed = page.getByRole('group', { name: 'Allowed' });
  await allowed.getByPlaceholder('Attribute').pressSequentially('ip');
  await page.keyboard.press('Tab');
  await page.keyboard.type('10.0.0.0/8,10.1,');
  await expect(allowed.getByText('"10.1" is not an IP address')).toBeVisible();
  await page.keyboard.press('Backspace');
  await page.keyboard.type('::1');
  await reviewAndSave(page);
  const only = { ip: ['10.0.0.0/8', '::1'] };
  await expect(page.getByText('Saved as revision 1')).toBeVisible();
  expect(await service.rules()).toEqual([
    { name: 'office', kind: 'access', action: 'allow', only },
  ]);
});

test('the form and the YAML stay in step, and a rename loses no field', async ({
  page,
  service,
}) => {
  const rule = {
    ...LOGIN,
    except: [{ version: '1.10' }],
    overrides: [{ match: { user: 7 }, limit: 9 }],
  };
  await service.save(rule);
  await page.goto(`${service.url}/rules?edit=login`);
  await input(page, 'Name').fill('sign-in');
  await view(page, 'YAML');
  const yaml = input(page, 'Rule as YAML');
  await expect(yaml).toContainText('name: sign-in');
  await yaml.press('Control+End');
  await page.keyboard.insertText('brust: 8');
  await expect(page.getByRole('alert')).toContainText(/line \d+: brust: .*did you mean "burst"/);
  await yaml.press('Shift+Home');
  await page.keyboard.insertText('burst: 8');
  await view(page, 'Form');
  await expect(input(page, 'Burst')).toHaveValue('8');
  await reviewAndSave(page);
  await expect.poll(service.rules).toEqual([{ ...rule, name: 'sign-in', burst: 8 }]);
});

test('the second of two editors keeps their draft, and the first their change', async ({
  page,
  service,
}) => {
  await service.save(LOGIN);
  await page.goto(`${service.url}/rules?edit=login`);
  await input(page, 'Per').fill('1m');
  await service.save({ ...LOGIN, limit: 77 });
  await expect(page.getByText('77 times an hour')).toBeAttached();
  await expect(input(page, 'Limit')).toHaveValue('5');

  await button(page, 'Review change').dblclick();
  await expect(page.getByText('Starts afresh: a new “per”')).toBeVisible();
  await button(page, 'Save').click();
  await expect(page.getByText('Someone else saved first')).toBeVisible();
  await expect(page.getByText('+ limit: 77')).toBeVisible();
  expect(await service.rules()).toEqual([{ ...LOGIN, limit: 77 }]);

  await button(page, 'Review mine on top of theirs').click();
  await button(page, 'Save').click();
  await expect.poll(service.rules).toEqual([{ ...LOGIN, limit: 77, per: '1m' }]);
});

test('undo takes back one save and never a later one', async ({ page, service }) => {
  const other = { ...LOGIN, name: 'other' };
  await service.save(LOGIN);
  await page.goto(`${service.url}/rules`);
  await button(page, 'Delete login').click();
  await button(page, 'Delete rule').click();
  await expect(page.getByText('No rules yet')).toBeVisible();
  await service.save(other);
  await button(page, 'Undo').click();
  await expect.poll(service.rules).toEqual([LOGIN, other]);

  await button(page, 'Edit login').click();
  await input(page, 'Limit').fill('6');
  await reviewAndSave(page);
  await expect(page.getByText('Saved as revision 5')).toBeVisible();
  await service.save({ ...LOGIN, limit: 7 }, other);
  await button(page, 'Undo').click();
  await expect(page.getByText('Not undone: login has been changed again')).toBeVisible();
  expect(await service.rules()).toEqual([{ ...LOGIN, limit: 7 }, other]);
});

test('a draft outlives Escape and a reload, until it is discarded', async ({ page, service }) => {
  await service.save(LOGIN);
  await page.goto(`${service.url}/rules?edit=login`);
  await input(page, 'Limit').fill('42');
  await page.keyboard.press('Escape');
  await button(page.getByRole('dialog', { name: 'Discard your changes?' }), 'Cancel').click();
  page.once('dialog', (leaving) => leaving.accept());
  await page.reload();
  await expect(input(page, 'Limit')).toHaveValue('42');

  await button(page, 'Cancel').click();
  await button(page, 'Discard').click();
  await button(page, 'Edit login').press('Enter');
  await expect(input(page, 'Limit')).toHaveValue('5');
  await expect(input(page, 'Limit')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(button(page, 'Edit login')).toBeFocused();
});

test('a policy of 1,000 rules is paged, filtered and replaced as YAML', async ({
  page,
  service,
}) => {
  await service.save(
    ...Array.from({ length: 1_000 }, (_, index) => ({ ...LOGIN, name: `rule-${index}` })),
  );
  await page.goto(`${service.url}/rules`);
  await expect(page.getByText('1–25 of 1,000')).toBeVisible();
  await input(page, 'Filter rules').fill('rule-987');
  await expect(page.getByRole('region', { name: 'Rules' }).getByRole('listitem')).toHaveText([
    /rule-987/,
  ]);

  // Only the server checks one rule against the whole policy.
  await page.goto(`${service.url}/rules?new=extra`);
  await input(page, 'Limit').fill('1');
  await reviewAndSave(page);
  await expect(page.getByRole('alert')).toContainText('past the limit of 1000');
  await button(page, 'Cancel').click();
  await button(page, 'Discard').click();

  await button(page, 'Edit as YAML').click();
  const replace = async (text: string) => {
    await input(page, 'Policy as YAML').press('Control+A');
    await page.keyboard.insertText(text);
  };
  await replace('rules:\n  - name: pay\n    kind: breaker\n    failureRate: 50');
  await expect(page.getByRole('alert')).toContainText(
    'line 4: rules[0].failureRate: a bare number',
  );
  await replace('rules: [{ name: pay, kind: breaker }]');
  await reviewAndSave(page);
  await expect.poll(service.rules).toEqual([{ name: 'pay', kind: 'breaker' }]);
});
