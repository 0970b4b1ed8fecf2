import { Checkbox, Divider, SimpleGrid, Stack, TagsInput } from '@mantine/core';
import { EXPERIMENT_DEFAULTS, GUARDRAIL_DEFAULTS, listOf } from '@spillway/contracts';
import type { FieldIssue, Group, Policy } from '@spillway/contracts';
import type { ReactElement } from 'react';
import { isRecord, type Draft } from '../../rules/form/draft';
import { FieldGroup, FormContext, HINT_BELOW, TextField, useField } from '../../rules/form/fields';
import { ATTRIBUTES, MatchField } from '../../rules/form/match-fields';
import { TreatmentFields } from './treatment-fields';

function ByField(): ReactElement {
  const { value, set, error } = useField(['by']);
  return (
    <TagsInput
      label="Assign by"
      description="A request without it takes no part."
      inputWrapperOrder={HINT_BELOW}
      placeholder={value ? undefined : EXPERIMENT_DEFAULTS.by.join()}
      data={ATTRIBUTES}
      value={listOf(value).map(String)}
      error={error}
      onChange={(by) => set(by.length > 0 ? by : undefined)}
    />
  );
}

/** Named users only. Any other condition is left to the YAML view. */
function ForcedUsers({ group }: { group: Group }): ReactElement {
  const { value = {} } = useField(['force', group]);
  const { value: users, set, error } = useField(['force', group, 'user']);
  const isPlain = isRecord(value) && Object.keys(value).every((name) => name === 'user');
  return (
    <TagsInput
      label={`Users always in the ${group}`}
      disabled={!isPlain}
      placeholder={isPlain ? undefined : 'See the YAML view'}
      value={isPlain ? listOf(users).map(String) : []}
      error={error}
      onChange={(next) => set(next.length > 0 ? next : undefined)}
    />
  );
}

function GuardrailFields(): ReactElement {
  const { value, set } = useField(['guardrails', 'halt']);
  const field = (name: 'errors' | 'refusals' | 'latency', label: string): ReactElement => (
    <TextField path={['guardrails', name]} label={label} placeholder={GUARDRAIL_DEFAULTS[name]} />
  );
  return (
    <FieldGroup title="Guardrails" hint="How much worse than the control the treatment may be.">
      <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs">
        {field('errors', 'Extra calls that fail')}
        {field('refusals', 'Extra requests refused')}
        {field('latency', 'Rise in P50 or P99')}
      </SimpleGrid>
      <Checkbox
        label="Halt the experiment once it is shown to be worse than that"
        checked={value !== false}
        onChange={({ target }) => set(target.checked ? undefined : false)}
      />
    </FieldGroup>
  );
}

interface Props {
  policy: Policy;
  draft: Draft;
  issues: readonly FieldIssue[];
  onChange: (draft: Draft) => void;
}

export function ExperimentForm({ policy, ...form }: Props): ReactElement {
  return (
    <FormContext value={form}>
      <Stack>
        <TextField
          autoFocus={!form.draft.name}
          path={['name']}
          label="Name"
          placeholder="such as strict-checkout"
        />
        <TextField path={['description']} label="Description" placeholder="Optional" />
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
          <TextField
            path={['share']}
            label="Share"
            description="The treatment’s part of the traffic."
          />
          <ByField />
        </SimpleGrid>
        <Divider />
        <TreatmentFields policy={policy} />
        <Divider />
        <FieldGroup title="Who takes part" hint="Every request, unless you add a condition.">
          <MatchField path={['match']} />
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
            <ForcedUsers group="treatment" />
            <ForcedUsers group="control" />
          </SimpleGrid>
          <TextField path={['version']} label="Only instances of version" placeholder="Any" />
        </FieldGroup>
        <Divider />
        <GuardrailFields />
      </Stack>
    </FormContext>
  );
}
