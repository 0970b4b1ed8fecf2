import { Alert, Button, Group, Text } from '@mantine/core';
import { diffPolicies, withEdit, type RevertedTrial, type SaveResult } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { Timer } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import type { SavedPolicy } from '../api/policy';
import { Ago } from '../layout/ago';
import { Panel } from '../rules/change/panel';
import { Review } from '../rules/change/review';
import { useCan } from '../session/session';
import { useService } from '../shell/scope';
import { TRIAL_COLOR } from './color';
import { useTrial } from './tried';

interface Props {
  latest: SavedPolicy;
  onSaved: (result: SaveResult) => void;
}

/** Offers the edit of a trial that nobody confirmed, on top of what has been saved since. */
export function RevertedTrialNotice({ latest, onSaved }: Props): ReactNode {
  const path = `${servicePath(useService())}/trials/reverted`;
  const isTrying = Boolean(useTrial());
  const [base, setBase] = useState<SavedPolicy>();
  const { data: [reverted] = [] } = useQuery({
    queryKey: ['reverted-trial', path, isTrying, latest.revision],
    queryFn: ({ signal }) => call<RevertedTrial[]>(path, { signal }),
    enabled: useCan('operator') && !isTrying,
    gcTime: 0,
  });
  if (!reverted) return null;
  const { edit, owner, sinceMs } = reverted;
  const after = withEdit((base ?? latest).policy, edit);
  if (!base && diffPolicies(latest.policy, after).length === 0) return null;
  const close = (): void => setBase(undefined);
  return (
    <Alert role="note" color={TRIAL_COLOR} icon={<Timer size={18} />} mx="md" mb="md" p="xs">
      <Group justify="space-between" gap="xs">
        <Text size="sm" flex="1 1 200px" style={{ overflowWrap: 'anywhere' }}>
          {owner} tried a change <Ago atMs={sinceMs} />, and it was reverted: {edit.summary}.
        </Text>
        <Button size="xs" variant="default" onClick={() => setBase(latest)}>
          Review it again…
        </Button>
      </Group>
      {base && (
        <Panel title="The reverted change" onClose={close}>
          <Review
            base={base}
            after={after}
            write={{ method: 'PUT', path: '/policy', body: after }}
            action="Save"
            onBack={close}
            onSaved={(result) => {
              close();
              onSaved(result);
            }}
            onRebase={setBase}
          />
        </Panel>
      )}
    </Alert>
  );
}
