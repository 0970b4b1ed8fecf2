import { Checkbox, Divider, Select, SimpleGrid, Switch, TextInput } from '@mantine/core';
import { planSla, slaTerms } from '@spillway/contracts';
import type { FieldIssue, Policy, Rule, Sla, SlaTemplate } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { formatCount } from '../format/figures';
import { useServiceStatus } from '../live/watch';
import { describeTerms } from './describe';
import type { SlaDraft } from './draft';
import { Responses } from './responses';
import { RuleOverrides } from './rule-overrides';
import { TermFields } from './term-fields';

const TRAFFIC = {
  dailyQps: { label: 'Daily QPS', description: 'On an ordinary day, across the fleet' },
  peakQps: { label: 'Peak QPS', description: 'The most that it is meant to serve' },
};

interface Props {
  draft: SlaDraft;
  /** The newest of each, the version that the draft names, and the one that the service is on. */
  templates: readonly SlaTemplate[];
  template: SlaTemplate;
  pinned: SlaTemplate | undefined;
  /** With the draft as its SLA. Absent while the draft has a fault. */
  policy: Policy | undefined;
  issues: readonly FieldIssue[];
  onTemplate: (template: SlaTemplate) => void;
  onChange: (patch: Partial<SlaDraft>) => void;
}

export function SlaForm(props: Props): ReactNode {
  const { draft, templates, template, pinned, policy, issues, onTemplate, onChange } = props;
  const admittedPerS = useServiceStatus()?.rates?.admittedPerS;
  const errorAt = (...path: string[]): string | undefined =>
    issues.find((issue) => issue.path.join(' ') === ['sla', ...path].join(' '))?.message;
  const newestOf = (name: string | null): SlaTemplate =>
    templates.find((one) => one.name === name)!;
  const newest = newestOf(template.name);
  const sla = policy?.sla;
  const terms = sla && slaTerms(sla, template);
  const rulesOf = (declared: Sla | undefined): Rule[] =>
    declared && terms ? planSla(declared, terms, policy.rules).rules : [];
  const [generated, rules] = [rulesOf(sla && { ...sla, overrides: undefined }), rulesOf(sla)];
  return (
    <>
      <Select
        label="Template"
        description={describeTerms(template.terms)}
        data-autofocus
        data={templates.map(({ name }) => name)}
        allowDeselect={false}
        value={template.name}
        onChange={(name) => onTemplate(name === pinned?.name ? pinned : newestOf(name))}
      />
      {pinned?.name === newest.name && pinned.version < newest.version && (
        <Checkbox
          label={`Move from version ${pinned.version} to version ${newest.version}`}
          checked={template.version === newest.version}
          onChange={({ target }) => onTemplate(target.checked ? newest : pinned)}
        />
      )}
      <SimpleGrid cols={2} spacing="sm">
        {Object.entries(TRAFFIC).map(([field, texts]) => (
          <TextInput
            key={field}
            {...texts}
            inputMode="decimal"
            placeholder={admittedPerS ? `Now ${formatCount(admittedPerS)}` : undefined}
            error={errorAt(field)}
            value={draft.traffic[field]}
            onChange={({ target }) =>
              onChange({ traffic: { ...draft.traffic, [field]: target.value } })
            }
          />
        ))}
      </SimpleGrid>
      <Switch
        label="Shadow mode"
        description="The rules count what they would refuse, and a breach activates no level."
        checked={draft.shadow}
        onChange={({ target }) => onChange({ shadow: target.checked })}
      />
      <Divider label="Terms: an empty field follows the template" labelPosition="left" />
      <TermFields
        typed={draft.terms}
        fallback={template.terms}
        errorAt={(term) => errorAt('overrides', term)}
        onChange={(typed) => onChange({ terms: typed })}
      />
      <Divider label="What it generates" labelPosition="left" />
      {Object.entries(draft.rules).map(([name, typed]) => (
        <RuleOverrides
          key={name}
          name={name}
          generated={generated.find((rule) => rule.name === name)}
          rule={rules.find((rule) => rule.name === name)}
          typed={typed}
          errorAt={(field) => errorAt('overrides', 'rules', name, field)}
          onChange={(next) => onChange({ rules: { ...draft.rules, [name]: next } })}
        />
      ))}
      {terms && <Responses sla={sla} terms={terms} presets={policy.presets} />}
    </>
  );
}
