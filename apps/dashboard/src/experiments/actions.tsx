import { Button } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ExperimentStatus } from '@spillway/contracts';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { useCan } from '../session/session';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';
import { experimentPath } from './queries';

/** Pausing and resuming take one click. What changes the policy is shown first. */
export function Actions({
  name,
  state,
}: { name: string } & Pick<ExperimentStatus, 'state'>): ReactNode {
  const path = servicePath(useService()) + experimentPath(name);
  const client = useQueryClient();
  const [, setSearch] = useSearchParams<'action'>();
  const { mutate, isPending } = useMutation({
    mutationFn: (verb: 'pause' | 'resume') => call(`${path}/${verb}`, { method: 'POST' }),
    onSuccess: () => client.invalidateQueries({ queryKey: ['experiments'] }),
    onError: ({ message }, verb) =>
      notifications.show({
        color: 'red',
        title: `Could not ${verb} ${name}`,
        message,
        autoClose: false,
      }),
  });
  if (!useCan('operator')) return null;
  const opener = (action: string, label: string): ReactNode => (
    <Button size="xs" variant="default" onClick={() => setSearch({ action })}>
      {label}
    </Button>
  );
  const toggle = (verb: 'pause' | 'resume', label: string, disabled: boolean): ReactNode => (
    <Button
      size="xs"
      variant="default"
      disabled={disabled || isPending}
      onClick={() => mutate(verb)}
    >
      {label}
    </Button>
  );
  // Both are always there: a halt must not put Resume under a pointer that is about to pause.
  return (
    <>
      {toggle('pause', 'Pause', state !== 'running')}
      {toggle('resume', 'Resume', state === 'running')}
      {opener('ramp', 'Ramp')}
      {opener('edit', 'Edit')}
      {opener('roll-back', 'Roll back')}
      <Button
        size="xs"
        disabled={state === 'halted'}
        onClick={() => setSearch({ action: 'promote' })}
      >
        Promote
      </Button>
    </>
  );
}
