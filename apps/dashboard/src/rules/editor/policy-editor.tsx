import { Button, Text } from '@mantine/core';
import { toYaml, validatePolicy, type Policy, type SaveResult } from '@spillway/contracts';
import { useDebouncedValue } from '@mantine/hooks';
import { useMemo, useState, type ReactElement } from 'react';
import { useCan } from '../../session/session';
import type { SavedPolicy } from '../../api/policy';
import { useService } from '../../shell/scope';
import { mergePolicies } from '../change/merge';
import { Panel, PanelForm } from '../change/panel';
import { Review } from '../change/review';
import { inFieldOrder } from '../form/draft';
import { checkText, type Checked } from './check-text';
import { EditFooter } from './edit-footer';
import { useDraft } from './use-draft';
import { YamlView } from './yaml-view';

function policyText({ version, service, rules = [], ...rest }: Policy): string {
  return toYaml({ version, service, rules: rules.map(inFieldOrder), ...rest });
}

function checkPolicy(text: string, forService: string): Checked<Policy> {
  return checkText(text, (value) => validatePolicy(value, { forService }));
}

interface Props {
  latest: SavedPolicy;
  onClose: () => void;
  onSaved: (result: SaveResult) => void;
}

/** The whole policy as YAML. A viewer can read and copy it. */
export function PolicyEditor({ latest, onClose, onSaved }: Props): ReactElement {
  const { service } = useService();
  const canEdit = useCan('operator');
  const draft = useDraft('policy', latest, () => policyText(latest.policy));
  const { base, text, serverIssues } = draft;
  const [reviewed, setReviewed] = useState<Policy>();
  // A policy can be megabytes long, so it is checked when typing pauses.
  const [settledText] = useDebouncedValue(text, 300);
  const checked = useMemo(() => checkPolicy(settledText, service), [settledText, service]);
  const issues = checked.value ? serverIssues : checked.issues;
  return (
    <Panel title="Policy" draft={draft} onClose={onClose}>
      {reviewed ? (
        <Review
          base={base}
          after={reviewed}
          write={{ method: 'PUT', path: '/policy', body: reviewed }}
          action="Save"
          onBack={() => setReviewed(undefined)}
          onSaved={(result) => {
            draft.forget();
            onSaved(result);
          }}
          onInvalid={(found) => {
            draft.refuse(found);
            setReviewed(undefined);
          }}
          onRebase={(next) => {
            const merged = policyText(mergePolicies(base.policy, reviewed, next.policy).merged);
            draft.rebase({ base: next, text: merged, cleanText: policyText(next.policy) });
            setReviewed(checkPolicy(merged, service).value);
          }}
        />
      ) : (
        <PanelForm
          onSubmit={() => setReviewed(checkPolicy(text, service).value)}
          footer={
            canEdit ? (
              <EditFooter resumed={draft.resumed} issues={issues} onCancel={onClose}>
                <Text size="xs" c="dimmed">
                  Comments are not saved. Use a rule’s “description”.
                </Text>
              </EditFooter>
            ) : (
              <Button variant="default" ml="auto" onClick={onClose}>
                Done
              </Button>
            )
          }
        >
          <YamlView
            label="Policy as YAML"
            text={text}
            issues={issues}
            onChange={canEdit ? draft.setText : undefined}
          />
        </PanelForm>
      )}
    </Panel>
  );
}
