import type { Webhook } from '@spillway/contracts';
import { startReceiver } from '@spillway/testbed';
import { Webhook as Verifier } from 'standardwebhooks';
import { expect } from './fixture';
import { button, input, reviewAndSave, test } from './own-service';

test('an admin adds a webhook, and an alert reaches it and the timeline', async ({
  page,
  demo,
  service,
}) => {
  const receiver = await startReceiver();
  const path = `/environments/editing/services/${service.name}`;
  await demo.api('PUT', `${path}/policy`, {
    presets: [{ name: 'light', level: 1, readOnly: true }],
  });
  try {
    await page.goto('/webhooks');
    await button(page, 'Add webhook').click();
    const dialog = page.getByRole('dialog');
    await input(dialog, 'Name').fill('On call');
    await input(dialog, 'URL').fill('pager');
    await button(dialog, 'Add webhook').click();
    await expect(dialog).toContainText('must be an http:// or https:// URL');
    await input(dialog, 'URL').fill(receiver.url);
    await input(dialog, 'Services').first().fill(service.name);
    await button(dialog, 'Add webhook').click();
    const secret = await input(page, 'secret').innerText();
    await button(page, 'I have copied it').click();
    const row = page.getByRole('listitem').filter({ hasText: 'On call' });
    await expect(row).toContainText(`all environments / ${service.name}`);
    await button(row, 'Send test').click();
    await expect(row).toContainText('Answered 204');
    await button(row, 'Deliveries').click();
    await expect(dialog.getByRole('listitem')).toHaveText([/A test message.*delivered/]);

    await page.goto(`${service.url}/alerts`);
    const firing = page.getByRole('region', { name: 'Firing now' });
    await expect(firing).toContainText('No alert is firing');
    await button(page, 'Edit signals').click();
    await input(page, 'Scale up above').fill('500');
    await reviewAndSave(page);
    await expect(page.getByRole('region', { name: 'Scale signals' })).toContainText(
      'above 500 requests a second for 30s',
    );
    await demo.api('PUT', `${path}/degradation`, { preset: 'light', reason: '<b>Sale</b>' });
    await expect(firing).toContainText('Degraded to level 1 (light)');
    await expect(page.getByRole('region', { name: 'Timeline' }).getByRole('listitem')).toHaveText([
      /Degraded to level 1.*<b>Sale<\/b>/,
      /Added scale-up signal.*tester/,
      /Added preset light/,
    ]);
    await expect
      .poll(() =>
        receiver.received.map((one) => new Verifier(secret).verify(one.body, one.headers)),
      )
      .toMatchObject(
        ['webhook.test', 'policy.saved', 'degradation.activated'].map((type) => ({ type })),
      );

    await page.goto('/webhooks');
    const choose = async (name: string) => {
      await button(row, 'More for On call').click();
      await page.getByRole('menuitem', { name }).click();
    };
    await choose('Edit');
    await input(dialog, 'Environments').first().fill('editing');
    await button(dialog, 'Save').click();
    await expect(row).toContainText(`editing / ${service.name}`);
    await choose('Replace secret');
    await button(dialog, 'Replace secret').click();
    const replaced = await input(page, 'secret').innerText();
    await button(page, 'I have copied it').click();
    await button(row, 'Send test').click();
    await expect.poll(() => receiver.received.length).toBe(4);
    const { body, headers } = receiver.received[3]!;
    expect(new Verifier(replaced).verify(body, headers)).toMatchObject({ type: 'webhook.test' });
    await choose('Delete');
    await button(dialog, 'Delete webhook').click();
    await expect(row).toBeHidden();
  } finally {
    await demo.api('DELETE', `${path}/degradation`);
    for (const { id, name } of await demo.api<Webhook[]>('GET', '/webhooks')) {
      if (name === 'On call') await demo.api('DELETE', `/webhooks/${id}`);
    }
    await receiver.close();
  }
});
