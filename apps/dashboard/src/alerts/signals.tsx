import { Button, Text } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { usePolicy, type SavedPolicy } from '../api/policy';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { SavedNotice } from '../rules/change/saved-notice';
import { useCan } from '../session/session';
import { useSearchParam } from '../shell/search-param';
import { describeSignal } from './describe-signal';
import { SignalsEditor } from './signals-editor';

function describe({ policy }: SavedPolicy): string {
  const signals = Object.values(policy.scaleSignals ?? {}).map(describeSignal);
  return signals.join(' ') || 'None. A signal tells webhooks when to add or remove capacity.';
}

export function Signals(): ReactNode {
  const query = usePolicy();
  const [editing, setEditing] = useSearchParam('signals');
  const [saved, setSaved] = useState<number>();
  const canEdit = useCan('operator');
  return (
    <Section
      title="Scale signals"
      actions={
        canEdit && (
          <Button variant="default" size="xs" onClick={() => setEditing('1')}>
            Edit signals
          </Button>
        )
      }
    >
      <Loaded query={query}>{(latest) => <Text size="sm">{describe(latest)}</Text>}</Loaded>
      {editing && canEdit && query.data && (
        <SignalsEditor
          latest={query.data}
          onClose={() => setEditing(null)}
          onSaved={({ changed, revision }) => {
            if (changed) setSaved(revision);
            setEditing(null);
          }}
        />
      )}
      {saved && <SavedNotice key={saved} revision={saved} onClose={() => setSaved(undefined)} />}
    </Section>
  );
}
