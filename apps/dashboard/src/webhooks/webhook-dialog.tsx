import { MultiSelect, Select, Switch, TagsInput, TextInput } from '@mantine/core';
import { changeWebhookSchema, createWebhookSchema, validateWith } from '@spillway/contracts';
import type { Webhook, WebhookSecret } from '@spillway/contracts';
import { useState, type ReactNode } from 'react';
import { EVENT_KINDS } from '../alerts/kinds';
import { call } from '../api/client';
import { ActionDialog } from '../dialogs/action-dialog';
import { useAction } from '../dialogs/use-action';
import { useEnvironments } from '../shell/scope';

export const FORMATS = { json: 'JSON', slack: 'Slack' } as const;

interface Props {
  /** Without it, a new one is made. */
  webhook?: Webhook;
  onClose: () => void;
  onDone: (secret: WebhookSecret | undefined) => void;
}

export function WebhookDialog({ webhook, onClose, onDone }: Props): ReactNode {
  const known = useEnvironments().map(({ name }) => name);
  const [opened] = useState(() => {
    const { name = '', format = 'json', enabled = true } = webhook ?? {};
    const { kinds = [], environments = [], services = [] } = webhook ?? {};
    return { name, url: '', format, enabled, kinds, environments, services };
  });
  const [form, setForm] = useState(opened);
  const set = (field: keyof typeof form) => (value: unknown) =>
    setForm({ ...form, [field]: value });
  const { dialog, errorAt } = useAction({
    run: () => {
      const schema = webhook ? changeWebhookSchema : createWebhookSchema;
      const typed = Object.entries({ ...form, url: form.url.trim() || undefined });
      // An edit sends only what it changes, so that it undoes nobody else's.
      const fields = typed.filter(
        ([field, value]) => !webhook || value !== Reflect.get(opened, field),
      );
      const body = validateWith(schema, Object.fromEntries(fields));
      return webhook
        ? call<undefined>(`/webhooks/${webhook.id}`, { method: 'PATCH', body })
        : call<WebhookSecret | undefined>('/webhooks', { method: 'POST', body });
    },
    refreshes: 'webhooks',
    fields: ['name', 'url'],
    onDone,
  });
  return (
    <ActionDialog
      {...dialog}
      title={webhook ? `Edit ${webhook.name}` : 'Add a webhook'}
      action={webhook ? 'Save' : 'Add webhook'}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label="Name"
        placeholder="Who receives it"
        value={form.name}
        error={errorAt('name')}
        onChange={({ target }) => set('name')(target.value)}
      />
      <TextInput
        label="URL"
        type="url"
        autoComplete="off"
        placeholder={webhook ? `Unchanged, at ${webhook.host}` : 'https://'}
        value={form.url}
        error={errorAt('url')}
        onChange={({ target: { value: url } }) => {
          const isSlack = url.trim().startsWith('https://hooks.slack.com/');
          setForm({ ...form, url, format: isSlack ? 'slack' : form.format });
        }}
      />
      <Select
        label="Format"
        data={Object.entries(FORMATS).map(([value, label]) => ({ value, label }))}
        value={form.format}
        onChange={set('format')}
      />
      <MultiSelect
        label="Events"
        placeholder={form.kinds.length > 0 ? undefined : 'All events'}
        data={Object.entries(EVENT_KINDS).map(([value, { label }]) => ({ value, label }))}
        value={form.kinds}
        onChange={set('kinds')}
      />
      <TagsInput
        label="Environments"
        placeholder={form.environments.length > 0 ? undefined : 'All'}
        data={known}
        value={form.environments}
        onChange={set('environments')}
      />
      <TagsInput
        label="Services"
        placeholder={form.services.length > 0 ? undefined : 'All'}
        value={form.services}
        onChange={set('services')}
      />
      {webhook && (
        <Switch
          label="Enabled"
          description="While it is off, new events pass it by."
          checked={form.enabled}
          onChange={({ target }) => set('enabled')(target.checked)}
        />
      )}
    </ActionDialog>
  );
}
