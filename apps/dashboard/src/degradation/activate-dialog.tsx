import { Paper, Text } from '@mantine/core';
import type { Degrade, Policy, Preset } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { Dialog } from '../layout/dialog';
import { Form } from '../layout/form';
import { refreshWatched } from '../live/watch';
import { useService } from '../shell/scope';
import { DEGRADED_COLOR, type Active } from './active';
import { LevelPreview } from './effects';
import { readTerms, TermsInputs } from './terms';

interface Props {
  preset: Preset;
  policy: Policy;
  active: Active | undefined;
  onClose: () => void;
}

export function ActivateDialog({ preset, policy, active, onClose }: Props): ReactNode {
  const ref = useService();
  const { level, name } = preset;
  return (
    <Dialog onClose={onClose} title={`Put ${ref.service} at level ${level}`} size="lg">
      <Form
        submitLabel={`Activate level ${level}`}
        color={DEGRADED_COLOR}
        onSubmit={async (fields) => {
          const body: Degrade = { preset: name, ...readTerms(fields) };
          await call(`${servicePath(ref)}/degradation`, { method: 'PUT', body });
          await refreshWatched();
          onClose();
        }}
      >
        <Text size="sm">
          This will hold on every instance of <b>{ref.service}</b> in <b>{ref.environment}</b>, and
          no trigger will change it.
          {active && ` It replaces level ${active.level}, set by ${active.owner}.`}
        </Text>
        <Paper withBorder p="sm">
          <LevelPreview presets={policy.presets} level={level} policy={policy} />
        </Paper>
        <TermsInputs />
      </Form>
    </Dialog>
  );
}
