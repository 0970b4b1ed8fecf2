import { CloseButton, Group, Input, Paper, Select, SimpleGrid, Text } from '@mantine/core';
import { NumberInput, Switch, TextInput } from '@mantine/core';
import type { Feature, FeatureValue, Policy, Rule, RulePatch } from '@spillway/contracts';
import { useState, type ReactElement, type ReactNode } from 'react';
import { describeFeature } from '../../degradation/describe';
import { findRule } from '../../rules/change/merge';
import { describeRule } from '../../rules/describe-rule';
import { isRecord, valueAt } from '../../rules/form/draft';
import { ChoiceField, FieldGroup, TextField, textOf, useField } from '../../rules/form/fields';
import { takesBurst } from '../../rules/form/limit-fields';

const MODES = { enforce: ['Enforce'], shadow: ['Shadow'], off: ['Off'] } as const;

type Patchable = [field: keyof RulePatch, label: string];

function patchableIn(rule: Rule): Patchable[] {
  if (rule.kind === 'breaker') {
    return [
      ['failureRate', 'Failure rate'],
      ['timeout', 'Timeout'],
    ];
  }
  if (!('limit' in rule)) return [];
  return [['limit', 'Limit'], ...(takesBurst(rule) ? [['burst', 'Burst'] as Patchable] : [])];
}

const plainValue = (feature: Feature): FeatureValue =>
  typeof feature === 'object' ? feature.value : feature;

/** The input suits the feature's normal value, so that the treatment's has the same type. */
function FeatureInput({ name, normal }: { name: string; normal: FeatureValue }): ReactElement {
  const { value, set } = useField(['features', name]);
  const label = `${name} in the treatment`;
  if (isRecord(value)) return <Text size="sm">It has cases. See the YAML view.</Text>;
  if (typeof normal === 'boolean') {
    const onChange = (): void => set(!value);
    return <Switch label={label} checked={value === true} onChange={onChange} />;
  }
  return typeof normal === 'number' ? (
    <NumberInput label={label} value={value as number} onChange={set} />
  ) : (
    <TextInput label={label} value={textOf(value)} onChange={({ target }) => set(target.value)} />
  );
}

function RuleInputs({ rule }: { rule: Rule }): ReactElement {
  return (
    <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs">
      {patchableIn(rule).map(([field, label]) => (
        <TextField
          key={field}
          count={field === 'limit' || field === 'burst'}
          path={['rules', rule.name, field]}
          label={label}
          placeholder={textOf(valueAt(rule, [field]))}
        />
      ))}
      <ChoiceField
        path={['rules', rule.name, 'mode']}
        label="Mode"
        choices={MODES}
        fallback={rule.mode ?? 'enforce'}
      />
    </SimpleGrid>
  );
}

interface ChangeProps {
  path: [section: 'rules' | 'features', name: string];
  /** What the control has. */
  normal: string | undefined;
  onRemove?: () => void;
  children: ReactNode;
}

function Change({ path, normal, onRemove, children }: ChangeProps): ReactElement {
  const { set, error } = useField(path);
  const title = `${path[0] === 'rules' ? 'Rule' : 'Feature'} ${path[1]}`;
  return (
    <Paper role="group" aria-label={title} withBorder p="xs">
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" fw={600} truncate>
          {title}
        </Text>
        <CloseButton
          aria-label={`Remove ${path[1]}`}
          onClick={() => {
            set(undefined);
            onRemove?.();
          }}
        />
      </Group>
      <Text size="xs" c="dimmed" mb="xs">
        {normal ? `Control: ${normal}` : 'See the YAML view.'}
      </Text>
      {children}
      {error && <Input.Error mt={4}>{error}</Input.Error>}
    </Paper>
  );
}

function Picker(props: {
  label: string;
  names: string[];
  onPick: (name: string) => void;
}): ReactElement {
  const { label, names, onPick } = props;
  return (
    <Select
      // A new key clears the text of the name that was just picked.
      key={names.length}
      searchable
      limit={50}
      aria-label={label}
      placeholder={label}
      disabled={names.length === 0}
      data={names}
      value={null}
      onChange={(name) => name && onPick(name)}
    />
  );
}

export function TreatmentFields({ policy }: { policy: Policy }): ReactElement {
  const [rules, features] = [useField(['rules']), useField(['features'])];
  const namesIn = (value: unknown): string[] => (isRecord(value) ? Object.keys(value) : []);
  // A rule that is picked stays on screen while the draft holds no change to it.
  const [picked, setPicked] = useState(namesIn(rules.value));
  const ruleNames = [...new Set([...picked, ...namesIn(rules.value)])];
  const featureNames = namesIn(features.value);
  const normals = new Map(Object.entries(policy.features ?? {}));
  const addFeature = (name: string): void => {
    const normal = plainValue(normals.get(name)!);
    const value = typeof normal === 'boolean' ? !normal : normal;
    features.set({ ...(isRecord(features.value) && features.value), [name]: value });
  };
  return (
    <FieldGroup title="Treatment" hint="What its group gets instead.">
      {ruleNames.map((name) => {
        const rule = findRule(policy, name);
        return (
          <Change
            key={name}
            path={['rules', name]}
            normal={rule && describeRule(rule)}
            onRemove={() => setPicked(picked.filter((other) => other !== name))}
          >
            {rule && <RuleInputs rule={rule} />}
          </Change>
        );
      })}
      {featureNames.map((name) => {
        const normal = normals.get(name);
        const isKnown = normal !== undefined;
        return (
          <Change
            key={name}
            path={['features', name]}
            normal={isKnown ? describeFeature(normal) : undefined}
          >
            {isKnown && <FeatureInput name={name} normal={plainValue(normal)} />}
          </Change>
        );
      })}
      <SimpleGrid cols={2} spacing="xs">
        <Picker
          label="Change a rule"
          names={(policy.rules ?? [])
            .map(({ name }) => name)
            .filter((name) => !ruleNames.includes(name))}
          onPick={(name) => setPicked([...picked, name])}
        />
        <Picker
          label="Change a feature"
          names={[...normals.keys()].filter((name) => !featureNames.includes(name))}
          onPick={addFeature}
        />
      </SimpleGrid>
    </FieldGroup>
  );
}
