import { expect } from './fixture';
import { button, input, LOGIN, reviewAndSave, test } from './own-service';

test('Sentinel files are translated, reviewed, and saved beside the rules that are there', async ({
  page,
  service,
}) => {
  await service.save(LOGIN);
  await page.goto(`${service.url}/rules`);
  await button(page, 'Import').click();
  const panel = page.getByRole('dialog');
  await input(panel, 'Or paste').fill('[{ "resource": "checkout", "count": 20 }]');
  await expect(panel).toContainText('This cannot be imported');
  await expect(button(panel, 'Review change')).toBeDisabled();

  await panel.getByText('Sentinel', { exact: true }).click();
  const rules = [
    { resource: 'payments', grade: 1, count: 0.5, timeWindow: 10 },
    { resource: '<b>stock</b>', count: 5, strategy: 1, refResource: 'checkout' },
  ];
  await panel.locator('input[type=file]').setInputFiles({
    name: 'rules.json',
    mimeType: 'application/json',
    buffer: Buffer.from(`\uFEFF${JSON.stringify(rules, null, 2)}`.replaceAll('\n', '\r\n')),
  });
  await expect(panel).toContainText('2 rules translated');
  await expect(panel).toContainText('rules.json: line 8: [1]: is left out');
  await reviewAndSave(page);
  await expect(panel).toBeHidden();
  expect((await service.rules())!.map(({ name }) => name)).toEqual([
    'login',
    'payments-breaker',
    'checkout',
  ]);
});
