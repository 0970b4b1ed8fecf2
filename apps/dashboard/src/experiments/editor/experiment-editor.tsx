import { Paper, SegmentedControl, Text } from '@mantine/core';
import { findExperiment, toYaml, withExperiment } from '@spillway/contracts';
import type { Experiment, SaveResult } from '@spillway/contracts';
import { useMemo, useState, type ReactElement } from 'react';
import type { SavedPolicy } from '../../api/policy';
import { mergeFields } from '../../rules/change/merge';
import { Panel, PanelForm } from '../../rules/change/panel';
import { Review } from '../../rules/change/review';
import { readDraft } from '../../rules/editor/check-text';
import { EditFooter } from '../../rules/editor/edit-footer';
import { useDraft } from '../../rules/editor/use-draft';
import { YamlView } from '../../rules/editor/yaml-view';
import { useShownPolicy } from '../../sla/queries';
import { describeAudience } from '../treatment';
import { checkExperiment, experimentText } from './check-experiment';
import { ExperimentForm } from './experiment-form';

interface Props {
  latest: SavedPolicy;
  /** The experiment to edit. Without it, the experiment is new. */
  name?: string;
  onClose: () => void;
  onSaved: (result: SaveResult, name: string) => void;
}

export function ExperimentEditor({ latest, name, onClose, onSaved }: Props): ReactElement {
  const draft = useDraft(`experiment/${name ?? ''}`, latest, () =>
    toYaml(findExperiment(latest.policy, name) ?? { name: name ?? '', share: '5%' }),
  );
  const { base, text } = draft;
  const [view, setView] = useState('Form');
  const [step, setStep] = useState<'editing' | 'tried' | 'reviewing'>('editing');
  const fields = useMemo(() => readDraft(text), [text]);
  const { value, issues } = useMemo(
    () => checkExperiment(text, base.policy, name),
    [text, base, name],
  );
  const shown = useShownPolicy();
  const original = findExperiment(base.policy, name);

  const review = (experiment: Experiment): ReactElement => {
    const after = withExperiment(base.policy, name, experiment);
    return (
      <Review
        base={base}
        after={after}
        write={{ method: 'PUT', path: '/policy', body: after }}
        action={original ? 'Save' : 'Start experiment'}
        onBack={() => setStep('tried')}
        onSaved={(result) => {
          draft.forget();
          onSaved(result, experiment.name);
        }}
        onRebase={(next) => {
          const theirs = findExperiment(next.policy, name);
          const mine = original && theirs ? mergeFields(original, experiment, theirs) : experiment;
          draft.rebase({ base: next, text: toYaml(mine), cleanText: theirs ? toYaml(theirs) : '' });
          if (!checkExperiment(toYaml(mine), next.policy, name).value) setStep('tried');
        }}
      />
    );
  };

  const inForm = fields && view === 'Form';
  const formIssues = step === 'editing' ? [] : issues.map(({ line, ...issue }) => issue);
  return (
    <Panel title={original ? `Edit ${name}` : 'New experiment'} draft={draft} onClose={onClose}>
      {step === 'reviewing' && value ? (
        review(value)
      ) : (
        <PanelForm
          header={
            <Paper p="sm" bg="var(--mantine-primary-color-light)" mih={66}>
              <Text size="sm" lineClamp={4} style={{ overflowWrap: 'anywhere' }}>
                {value ? describeAudience(value) : 'It starts as soon as it is saved.'}
                {original && ' A new treatment or audience starts a new comparison.'}
              </Text>
            </Paper>
          }
          onSubmit={() => setStep(value ? 'reviewing' : 'tried')}
          footer={
            <EditFooter
              resumed={draft.resumed}
              issues={inForm ? formIssues : issues}
              onCancel={onClose}
            >
              <SegmentedControl
                aria-label="View"
                size="xs"
                flex="none"
                data={['Form', 'YAML']}
                value={inForm ? 'Form' : 'YAML'}
                disabled={!fields}
                onChange={setView}
              />
            </EditFooter>
          }
        >
          {inForm ? (
            <ExperimentForm
              policy={shown}
              draft={fields}
              issues={formIssues}
              onChange={(next) => draft.setText(experimentText(next))}
            />
          ) : (
            <YamlView
              label="Experiment as YAML"
              text={text}
              issues={issues}
              onChange={(next) => {
                setView('YAML');
                draft.setText(next);
              }}
            />
          )}
        </PanelForm>
      )}
    </Panel>
  );
}
