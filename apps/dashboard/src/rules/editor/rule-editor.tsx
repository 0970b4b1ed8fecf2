import { Paper, SegmentedControl, Text } from '@mantine/core';
import { listOf, toYaml, type FieldIssue, type Rule, type SaveResult } from '@spillway/contracts';
import { useMemo, useState, type ReactElement } from 'react';
import type { SavedPolicy } from '../../api/policy';
import { useService } from '../../shell/scope';
import { findRule, mergeRule, withRule } from '../change/merge';
import { Panel, PanelForm } from '../change/panel';
import { Review } from '../change/review';
import { rulePath, type Write } from '../change/save';
import { describeRule } from '../describe-rule';
import { inFieldOrder, newDraft, valueAt } from '../form/draft';
import { RuleForm } from '../form/rule-form';
import { ModeBadge } from '../mode-badge';
import { PreviewChart, PreviewVerdict } from '../preview/rule-preview';
import { usePreview } from '../preview/use-preview';
import { checkRule, readDraft } from './check-text';
import { EditFooter } from './edit-footer';
import { useDraft } from './use-draft';
import { YamlView } from './yaml-view';

const VIEWS = ['Form', 'YAML'];

function ruleText(rule: object): string {
  return toYaml(inFieldOrder(rule));
}

function namesBeside({ policy }: SavedPolicy, name: string | undefined): string[] {
  return (policy.rules ?? []).map((rule) => rule.name).filter((other) => other !== name);
}

interface Props {
  latest: SavedPolicy;
  /** The rule to edit. Without it, the rule is new. */
  name?: string;
  /** What a new rule starts out applying to. */
  resource?: string;
  onClose: () => void;
  onSaved: (result: SaveResult) => void;
}

/** The form and the YAML are two views of one text, so they cannot fall out of step. */
export function RuleEditor({ latest, name, resource = '', onClose, onSaved }: Props): ReactElement {
  const { service } = useService();
  const draft = useDraft(name ? `rule/${name}` : `new/${resource}`, latest, () =>
    ruleText(
      findRule(latest.policy, name) ??
        (name ? { ...newDraft('', []), name } : newDraft(resource, namesBeside(latest, name))),
    ),
  );
  const { base, text, serverIssues } = draft;
  const [view, setView] = useState('Form');
  const [tried, setTried] = useState(false);
  const [reviewing, setReviewing] = useState(false);
  const fields = useMemo(() => readDraft(text), [text]);
  const checked = useMemo(
    () => checkRule(text, service, namesBeside(base, name)),
    [text, service, base, name],
  );
  const rule = checked.value;
  const issues = rule ? serverIssues : checked.issues;
  const original = findRule(base.policy, name);
  const state = usePreview(rule, name);
  const onChange = (next: object): void => draft.setText(ruleText(next));
  const preview = state && rule?.kind === 'rate' && { state, rule, onChange };

  const review = (rule: Rule): ReactElement => {
    const after = withRule(base.policy, name, rule);
    // A new name removes one rule and adds another, which only a whole policy does at once.
    const renamed = original && original.name !== rule.name;
    const write: Write = renamed
      ? { method: 'PUT', path: '/policy', body: after }
      : { method: 'PUT', path: rulePath(rule.name), body: rule };
    return (
      <Review
        base={base}
        after={after}
        write={write}
        action="Save"
        onBack={() => setReviewing(false)}
        onSaved={(result) => {
          draft.forget();
          onSaved(result);
        }}
        onInvalid={(found) => {
          draft.refuse(
            found.map((issue) =>
              issue.path[0] === 'rules' ? { ...issue, path: issue.path.slice(2) } : issue,
            ),
          );
          setReviewing(false);
        }}
        onRebase={(next) => {
          const theirs = findRule(next.policy, name);
          const text = ruleText(original && theirs ? mergeRule(original, rule, theirs) : rule);
          draft.rebase({ base: next, text, cleanText: theirs ? ruleText(theirs) : '' });
          setReviewing(checkRule(text, service, namesBeside(next, name)).value !== undefined);
        }}
      />
    );
  };

  const edit = (): ReactElement => {
    const inForm = fields && view === 'Form';
    // A field that nobody has filled in yet is no mistake until they try to go on.
    const isFilled = ({ path }: FieldIssue): boolean =>
      listOf(valueAt(fields, path)).some((value) => value !== '' && toYaml(value) !== '{}\n');
    const formIssues = (tried ? issues : issues.filter(isFilled)).map(
      ({ line, ...issue }) => issue,
    );
    return (
      <PanelForm
        header={
          <Paper p="sm" bg="var(--mantine-primary-color-light)" mih={66}>
            <Text
              size="sm"
              c={rule ? undefined : 'dimmed'}
              lineClamp={4}
              style={{ overflowWrap: 'anywhere' }}
            >
              {rule && <ModeBadge rule={rule} />}{' '}
              {rule
                ? describeRule(rule)
                : 'Once the rule is complete, it is said here in a sentence.'}
            </Text>
          </Paper>
        }
        onSubmit={() => {
          setTried(true);
          setReviewing(rule !== undefined);
        }}
        footer={
          <>
            {preview && <PreviewVerdict {...preview} />}
            <EditFooter
              resumed={draft.resumed}
              issues={inForm ? (tried ? formIssues : []) : issues}
              onCancel={onClose}
            >
              <SegmentedControl
                aria-label="View"
                size="xs"
                flex="none"
                data={VIEWS}
                value={inForm ? 'Form' : 'YAML'}
                disabled={!fields}
                onChange={setView}
              />
            </EditFooter>
          </>
        }
      >
        {inForm ? (
          <RuleForm draft={fields} issues={formIssues} onChange={onChange} />
        ) : (
          <YamlView
            label="Rule as YAML"
            text={text}
            issues={issues}
            onChange={(next) => {
              setView('YAML');
              draft.setText(next);
            }}
          />
        )}
        {preview && <PreviewChart {...preview} />}
      </PanelForm>
    );
  };

  return (
    <Panel title={original ? `Edit ${original.name}` : 'New rule'} draft={draft} onClose={onClose}>
      {reviewing && rule ? review(rule) : edit()}
    </Panel>
  );
}
