import { Autocomplete, SimpleGrid, Text, TextInput } from '@mantine/core';
import {
  createTokenSchema,
  roleSchema,
  validateWith,
  type CreatedToken,
  type Role,
} from '@spillway/contracts';
import { useState, type ReactElement } from 'react';
import { call } from '../api/client';
import { ActionDialog } from '../dialogs/action-dialog';
import { SecretDialog } from '../dialogs/secret-dialog';
import { useAction } from '../dialogs/use-action';
import { Snippet } from '../layout/snippet';
import { useEnvironment, useEnvironments } from '../shell/scope';
import { RoleInput } from '../users/role-input';
import { ConnectLines } from './connect-lines';

export function CreateToken({ onClose }: { onClose: () => void }): ReactElement {
  const environments = useEnvironments().map(({ name }) => name);
  const [form, setForm] = useState({
    name: '',
    role: 'sdk' as Role,
    environment: useEnvironment(),
    service: '',
  });
  const [created, setCreated] = useState<CreatedToken>();
  const scope = {
    environment: form.environment.trim() || undefined,
    service: form.service.trim() || undefined,
  };
  const { dialog, errorAt } = useAction({
    run: () => {
      const body = validateWith(createTokenSchema, {
        ...form,
        ...scope,
        name: form.name.trim() || undefined,
      });
      return call<CreatedToken>('/tokens', { method: 'POST', body });
    },
    refreshes: 'tokens',
    fields: ['name', 'environment', 'service'],
    onDone: setCreated,
  });

  if (created) {
    return (
      <SecretDialog
        title={`Token ${form.name}`}
        label="token"
        secret={created.token}
        onClose={onClose}
      >
        <Text size="sm">
          Put it in <code>SPILLWAY_TOKEN</code>, then{' '}
          {form.role === 'sdk' ? 'connect the service' : 'call the API'}:
        </Text>
        {form.role === 'sdk' ? (
          <ConnectLines {...scope} />
        ) : (
          <Snippet
            label="command"
            code={`curl -H "Authorization: Bearer $SPILLWAY_TOKEN" \\\n  ${location.origin}/api/v1/environments`}
          />
        )}
      </SecretDialog>
    );
  }
  return (
    <ActionDialog {...dialog} title="Create a token" action="Create token" onClose={onClose}>
      <TextInput
        data-autofocus
        label="Name"
        placeholder="What will use it"
        value={form.name}
        error={errorAt('name')}
        onChange={({ target }) => setForm({ ...form, name: target.value })}
      />
      <RoleInput
        roles={roleSchema.options}
        value={form.role}
        onChange={(role) => setForm({ ...form, role })}
      />
      <SimpleGrid cols={2}>
        <Autocomplete
          label="Environment"
          placeholder="All environments"
          data={environments}
          value={form.environment}
          error={errorAt('environment')}
          onChange={(environment) => setForm({ ...form, environment })}
        />
        <TextInput
          label="Service"
          placeholder="All services"
          value={form.service}
          error={errorAt('service')}
          onChange={({ target }) => setForm({ ...form, service: target.value })}
        />
      </SimpleGrid>
      <Text size="xs" c="dimmed" mt={-8}>
        The token works only there. Neither needs to exist yet.
      </Text>
    </ActionDialog>
  );
}
