import { Alert, Stack } from '@mantine/core';
import { findExperiment, promoted, withExperiment, type SaveResult } from '@spillway/contracts';
import { useState, type ReactNode } from 'react';
import type { SavedPolicy } from '../api/policy';
import { Panel } from '../rules/change/panel';
import { Review } from '../rules/change/review';
import { VERDICTS } from './badges';
import { experimentPath, useComparison } from './queries';

interface Props {
  how: 'promote' | 'roll-back';
  name: string;
  latest: SavedPolicy;
  onClose: () => void;
  onSaved: (result: SaveResult) => void;
}

function Evidence({ name }: Pick<Props, 'name'>): ReactNode {
  const { data } = useComparison(name);
  if (!data) return null;
  const { match, version, force } = data.experiment;
  const { label, color, icon: Icon } = VERDICTS[data.verdict];
  return (
    <Alert mx="md" flex="none" color={color} icon={<Icon size={18} />} title={label}>
      {data.explanation}
      {(match ?? version ?? force?.control) &&
        ' Promotion applies to everyone, also to requests that the experiment left out.'}
    </Alert>
  );
}

export function EndExperiment({ how, name, latest, onClose, onSaved }: Props): ReactNode {
  const [base, setBase] = useState(latest);
  const experiment = findExperiment(base.policy, name);
  const promotes = how === 'promote';
  const action = promotes ? 'Promote' : 'Roll back';
  const path = experimentPath(name);
  return (
    <Panel title={`${action} ${name}`} onClose={onClose}>
      <Stack h="100%" gap="xs">
        {promotes && <Evidence name={name} />}
        <div style={{ flex: 1, minHeight: 0 }}>
          <Review
            destructive={!promotes}
            base={base}
            after={
              promotes && experiment
                ? promoted(base.policy, experiment)
                : withExperiment(base.policy, name)
            }
            write={
              promotes ? { method: 'POST', path: `${path}/promote` } : { method: 'DELETE', path }
            }
            action={action}
            onBack={onClose}
            onSaved={onSaved}
            onRebase={setBase}
          />
        </div>
      </Stack>
    </Panel>
  );
}
