import { Button, Group, Text, TextInput } from '@mantine/core';
import { shareRatio, type Experiment, type Ramp, type SaveResult } from '@spillway/contracts';
import { useState, type ReactNode } from 'react';
import type { SavedPolicy } from '../api/policy';
import { ActionDialog } from '../dialogs/action-dialog';
import { useAction } from '../dialogs/use-action';
import { save } from '../rules/change/save';
import { useService } from '../shell/scope';
import { experimentPath } from './queries';

const STEPS = ['1%', '5%', '10%', '25%', '50%', '90%'];

interface Props {
  latest: SavedPolicy;
  experiment: Experiment;
  onClose: () => void;
  onSaved: (result: SaveResult, name: string) => void;
}

export function RampDialog({ latest, experiment, onClose, onSaved }: Props): ReactNode {
  const ref = useService();
  const { name, share: before } = experiment;
  const [share, setShare] = useState(
    STEPS.find((step) => shareRatio(step) > shareRatio(before)) ?? before,
  );
  const [reason, setReason] = useState('');
  const body: Ramp = { share };
  const path = `${experimentPath(name)}/ramp`;
  const { dialog, errorAt } = useAction({
    run: () => save(ref, { method: 'POST', path, body }, latest.revision, reason),
    refreshes: 'policy',
    fields: ['share'],
    onDone: (result) => onSaved(result, name),
  });
  return (
    <ActionDialog title={`Ramp ${name}`} action={`Ramp to ${share}`} onClose={onClose} {...dialog}>
      <Text size="sm">
        The treatment has <b>{before}</b> of the traffic of <b>{ref.service}</b> in{' '}
        <b>{ref.environment}</b>. Raising the share moves nobody out, and the comparison goes on.
      </Text>
      <TextInput
        data-autofocus
        label="Share"
        value={share}
        error={errorAt('share')}
        onChange={({ target }) => setShare(target.value)}
      />
      <Group gap={6}>
        {STEPS.map((step) => (
          <Button key={step} size="compact-sm" variant="light" onClick={() => setShare(step)}>
            {step}
          </Button>
        ))}
      </Group>
      <TextInput
        label="Reason"
        placeholder="Optional"
        maxLength={500}
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
    </ActionDialog>
  );
}
