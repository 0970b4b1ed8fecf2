import { Button, Group, Text } from '@mantine/core';
import type { SaveResult } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { RotateCcw } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import type { SavedPolicy } from '../api/policy';
import { formatDateTime } from '../format/time';
import { Loaded } from '../layout/loaded';
import { Panel, PanelForm } from '../rules/change/panel';
import { PolicyDiff } from '../rules/change/policy-diff';
import { Review } from '../rules/change/review';
import { fetchPolicyBefore, fetchRevision } from '../rules/change/save';
import { useCan } from '../session/session';
import { useService } from '../shell/scope';

interface Props {
  revision: number;
  latest: SavedPolicy;
  onClose: () => void;
  onRestored: (result: SaveResult) => void;
}

/** What one revision changed. Restoring it first shows what that would change now. */
export function RevisionPanel({ revision, latest, onClose, onRestored }: Props): ReactElement {
  const ref = useService();
  const canRestore = useCan('operator') && revision !== latest.revision;
  const [restoringOver, setRestoringOver] = useState<SavedPolicy>();
  const query = useQuery({
    queryKey: ['revision', ref, revision],
    queryFn: async () =>
      [await fetchRevision(ref, revision), await fetchPolicyBefore(ref, revision)] as const,
  });
  if (restoringOver && query.data) {
    return (
      <Panel title={`Restore revision ${revision}`} onClose={onClose}>
        <Review
          base={restoringOver}
          after={query.data[0].policy}
          write={{ method: 'POST', path: `/revisions/${revision}/restore` }}
          action="Restore"
          onBack={() => setRestoringOver(undefined)}
          onSaved={onRestored}
          onRebase={setRestoringOver}
        />
      </Panel>
    );
  }
  return (
    <Panel title={`Revision ${revision}`} onClose={onClose}>
      <PanelForm
        footer={
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Done
            </Button>
            {canRestore && (
              <Button
                leftSection={<RotateCcw size={16} />}
                disabled={!query.data}
                onClick={() => setRestoringOver(latest)}
              >
                Restore this revision…
              </Button>
            )}
          </Group>
        }
      >
        <Loaded query={query}>
          {([{ author, atMs, reason, policy }, before]) => (
            <>
              <div style={{ overflowWrap: 'anywhere' }}>
                <Text size="sm" c="dimmed">
                  Saved by {author} on {formatDateTime(atMs)}
                </Text>
                {reason && <Text size="sm">“{reason}”</Text>}
              </div>
              <PolicyDiff before={before} after={policy} />
            </>
          )}
        </Loaded>
      </PanelForm>
    </Panel>
  );
}
