import { Group, Paper, Select, SimpleGrid, Text, TextInput } from '@mantine/core';
import type { Rule } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { describeRule } from '../rules/describe-rule';
import { ModeBadge } from '../rules/mode-badge';
import type { Typed } from './draft';

const LABELS: Record<string, string> = {
  mode: 'Mode',
  limit: 'Limit',
  failureRate: 'Failure rate',
  minimumCalls: 'Minimum calls',
  openFor: 'Open for',
};

interface Props {
  name: string;
  /** As the template gives it, and as the overrides leave it. Absent while the form has a fault. */
  generated: Rule | undefined;
  rule: Rule | undefined;
  typed: Typed;
  errorAt: (field: string) => string | undefined;
  onChange: (typed: Typed) => void;
}

/** One generated rule in words, and the inputs that override it. */
export function RuleOverrides({
  name,
  generated,
  rule,
  typed,
  errorAt,
  onChange,
}: Props): ReactNode {
  const given: Record<string, unknown> = { mode: 'enforce', ...generated };
  return (
    <Paper withBorder p="sm" role="group" aria-label={name}>
      <Group gap="xs">
        <Text size="sm" fw={600}>
          {name}
        </Text>
        {rule && <ModeBadge rule={rule} />}
      </Group>
      <Text size="sm" c={rule ? undefined : 'dimmed'} mb="xs">
        {rule ? describeRule(rule) : 'Shown once the form is complete.'}
      </Text>
      <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="xs">
        {Object.entries(typed).map(([field, text]) => {
          const set = (next: string | null): void => onChange({ ...typed, [field]: next ?? '' });
          const shared = {
            size: 'xs',
            label: LABELS[field],
            placeholder: generated && String(given[field]),
            error: errorAt(field),
          };
          return field === 'mode' ? (
            <Select
              key={field}
              {...shared}
              data={['enforce', 'shadow', 'off']}
              clearable
              clearButtonProps={{ 'aria-label': 'Follow the SLA' }}
              value={text || null}
              onChange={set}
            />
          ) : (
            <TextInput
              key={field}
              {...shared}
              value={text}
              onChange={({ target }) => set(target.value)}
            />
          );
        })}
      </SimpleGrid>
    </Paper>
  );
}
