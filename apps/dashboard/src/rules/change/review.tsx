import { Alert, Button, Group, Text, TextInput } from '@mantine/core';
import type { FieldIssue, Policy, Revision, SaveResult } from '@spillway/contracts';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { GitMerge, Timer } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { ApiError } from '../../api/client';
import { ErrorAlert } from '../../layout/error-alert';
import type { SavedPolicy } from '../../api/policy';
import { refreshWatched } from '../../live/watch';
import { useService } from '../../shell/scope';
import { same } from './merge';
import { PanelForm } from './panel';
import { PolicyDiff } from './policy-diff';
import { fetchLatest, fetchRevision, save, type Write } from './save';

interface Props {
  base: SavedPolicy;
  /** The policy as `write` will leave it. */
  after: Policy;
  write: Write;
  /** The label of the button that saves. */
  action: string;
  destructive?: boolean;
  onBack: () => void;
  onSaved: (result: SaveResult) => void;
  /** The user has seen what was saved since `base`, and wants to go on from there. */
  onRebase: (latest: SavedPolicy) => void;
  /** The server found faults in the text. */
  onInvalid?: (issues: readonly FieldIssue[]) => void;
}

/** The last step of every change: its diff, a reason, and what to do if someone else saved first. */
export function Review(props: Props): ReactElement {
  const { base, after, write, action, destructive, onBack, onSaved, onRebase, onInvalid } = props;
  const ref = useService();
  const client = useQueryClient();
  const [reason, setReason] = useState('');
  const [theirs, setTheirs] = useState<Revision>();
  const saving = useMutation({
    mutationFn: async (tryFor?: string) => {
      try {
        const result = await save(ref, write, base.revision, reason, tryFor);
        await (tryFor ? refreshWatched() : client.invalidateQueries({ queryKey: ['policy'] }));
        onSaved(result);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 412)
          setTheirs(await fetchRevision(ref, (await fetchLatest(ref)).revision));
        else if (onInvalid && error.issues.length > 0) onInvalid(error.issues);
        else throw error;
      }
    },
  });
  const back = (
    <Button variant="default" onClick={onBack}>
      Back
    </Button>
  );
  if (theirs) {
    const rebase = (): void => {
      setTheirs(undefined);
      onRebase({ policy: theirs.policy, revision: theirs.revision });
    };
    return (
      <PanelForm
        key="conflict"
        footer={
          <Group justify="flex-end" gap="xs">
            {back}
            <Button autoFocus onClick={rebase}>
              Review mine on top of theirs
            </Button>
          </Group>
        }
      >
        <Alert color="orange" icon={<GitMerge size={18} />} title="Someone else saved first">
          {theirs.author} saved revision {theirs.revision}
          {theirs.reason && ` (“${theirs.reason}”)`} while you were working. Your change is kept,
          and is not saved yet.
        </Alert>
        <Text fw={600} size="sm">
          What changed since you began
        </Text>
        <PolicyDiff before={base.policy} after={theirs.policy} />
      </PanelForm>
    );
  }
  const unchanged = same(base.policy, after);
  // Guardrails watch only saved experiments.
  const mayTry = same(base.policy.experiments, after.experiments);
  return (
    <PanelForm
      onSubmit={() => saving.mutate(undefined)}
      footer={
        <>
          <ErrorAlert error={saving.error} />
          <TextInput
            autoFocus
            data-autofocus
            label="Reason"
            placeholder="Optional. It goes in the history and the audit log."
            maxLength={500}
            value={reason}
            onChange={({ target }) => setReason(target.value)}
          />
          <Group justify="flex-end" gap="xs">
            {back}
            {mayTry && (
              <Button
                variant="light"
                leftSection={<Timer size={16} />}
                disabled={unchanged || saving.isPending}
                loading={saving.isPending && Boolean(saving.variables)}
                onClick={({ detail }) => detail <= 1 && saving.mutate('10m')}
              >
                Try for 10 minutes
              </Button>
            )}
            <Button
              type="submit"
              color={destructive ? 'red' : undefined}
              disabled={unchanged}
              loading={saving.isPending && !saving.variables}
              // It stands where the button that led here stood, so a double click must not save.
              onClick={(event) => event.detail > 1 && event.preventDefault()}
            >
              {action}
            </Button>
          </Group>
        </>
      }
    >
      <Text size="sm" c="dimmed">
        Nothing is saved yet. This is what will change.
        {mayTry && ' If you only try it, it reverts by itself unless someone confirms it.'}
      </Text>
      <PolicyDiff before={base.policy} after={after} />
    </PanelForm>
  );
}
