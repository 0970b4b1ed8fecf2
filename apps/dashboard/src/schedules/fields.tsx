import { Autocomplete, Chip, Group, Input, SegmentedControl, SimpleGrid } from '@mantine/core';
import { TagsInput, Textarea, TextInput } from '@mantine/core';
import { WEEKDAYS } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { HINT_BELOW } from '../rules/form/fields';
import { dayLabel } from './describe';
import type { Draft } from './draft';

const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])];
const REPEATS = [
  { value: 'once', label: 'Once' },
  { value: 'weekly', label: 'Every week' },
];
const YAML_INPUTS = [
  ['rules', 'Changes to rules', 'checkout: { limit: 500 }'],
  ['features', 'Feature values', 'recommendations: false'],
] as const;

interface Props {
  draft: Draft;
  change: (fields: Partial<Draft>) => void;
  errorAt: (field: string) => string | undefined;
}

export function WhenFields({ draft, change, errorAt }: Props): ReactNode {
  const { repeat } = draft;
  const moment = (field: 'from' | 'until', label: string): ReactNode => (
    <TextInput
      type={repeat === 'once' ? 'datetime-local' : 'time'}
      label={label}
      value={draft[repeat][field]}
      error={errorAt(field)}
      onChange={({ target }) => change({ [repeat]: { ...draft[repeat], [field]: target.value } })}
    />
  );
  return (
    <>
      <SegmentedControl
        aria-label="Repeat"
        data={REPEATS}
        value={repeat}
        onChange={(value) => change({ repeat: value as Draft['repeat'] })}
      />
      {repeat === 'weekly' && (
        <Input.Wrapper
          label="Starts on"
          labelElement="div"
          error={errorAt('days') && 'Choose a day'}
        >
          <Chip.Group multiple value={draft.days} onChange={(days) => change({ days })}>
            <Group gap={6} my={4} role="group" aria-label="Days">
              {WEEKDAYS.map((day) => (
                <Chip key={day} value={day} size="sm">
                  {dayLabel(day)}
                </Chip>
              ))}
            </Group>
          </Chip.Group>
        </Input.Wrapper>
      )}
      <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="sm">
        {moment('from', 'From')}
        {moment('until', 'Until')}
        <Autocomplete
          label="Time zone"
          data={ZONES}
          limit={20}
          value={draft.timeZone}
          error={errorAt('timeZone')}
          onChange={(timeZone) => change({ timeZone })}
        />
      </SimpleGrid>
    </>
  );
}

/** `limits` are the names to propose for the factor. */
export function ChangeFields({
  draft,
  change,
  errorAt,
  limits,
}: Props & { limits: string[] }): ReactNode {
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
      <TextInput
        label="Multiply limits by"
        description="Empty leaves them as they are"
        inputWrapperOrder={HINT_BELOW}
        inputMode="decimal"
        value={draft.factor}
        error={errorAt('factor')}
        onChange={({ target }) => change({ factor: target.value })}
      />
      <TagsInput
        label="Of these rules"
        description="Empty means all, sign-in limits included"
        inputWrapperOrder={HINT_BELOW}
        data={limits}
        limit={20}
        value={draft.factorOn}
        error={errorAt('factorOn')}
        onChange={(factorOn) => change({ factorOn })}
      />
      {YAML_INPUTS.map(([field, label, example]) => (
        <Textarea
          key={field}
          label={label}
          description={`Optional YAML, such as ${example}`}
          inputWrapperOrder={HINT_BELOW}
          autosize
          spellCheck={false}
          styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
          value={draft[field]}
          error={errorAt(field)}
          onChange={({ target }) => change({ [field]: target.value })}
        />
      ))}
    </SimpleGrid>
  );
}
