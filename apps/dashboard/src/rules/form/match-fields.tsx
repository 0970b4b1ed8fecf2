import {
  ActionIcon,
  Autocomplete,
  Button,
  Group,
  Input,
  Paper,
  Stack,
  TagsInput,
  Text,
} from '@mantine/core';
import { listOf } from '@spillway/contracts';
import { Plus, X } from 'lucide-react';
import { use, useState, type ReactElement } from 'react';
import { same } from '../change/merge';
import { readValues, toConditions, toMatch, type Condition } from './conditions';
import type { Path } from './draft';
import { FormContext, textOf, useField } from './fields';

export const ATTRIBUTES = [
  'user',
  'ip',
  'tier',
  'origin',
  'path',
  'method',
  'resource',
  'priority',
];

const EXAMPLES = new Map([
  ['path', '/orders/:id or /api/*'],
  ['method', 'POST'],
  ['ip', '192.0.2.0/24'],
  ['resource', 'payments or GET /orders/:id'],
  ['priority', 'critical, normal or low'],
]);
const BLANK: Condition = { attribute: '', values: [] };

interface ButtonProps {
  label: string;
  onClick: () => void;
}

export function AddButton({ label, onClick }: ButtonProps): ReactElement {
  return (
    <Button
      variant="subtle"
      size="compact-sm"
      w="fit-content"
      leftSection={<Plus size={14} />}
      onClick={onClick}
    >
      {label}
    </Button>
  );
}

function RemoveButton({ label, onClick }: ButtonProps): ReactElement {
  return (
    <ActionIcon variant="subtle" color="gray" size="input-sm" aria-label={label} onClick={onClick}>
      <X size={16} />
    </ActionIcon>
  );
}

interface ConditionsProps {
  path: Path;
  /** Shows a blank row rather than none. */
  required?: boolean;
  /** Called in place of storing a match that has lost its last condition. */
  onEmpty?: () => void;
}

/** One match: conditions that must all hold. */
export function MatchField({ path, required, onEmpty }: ConditionsProps): ReactElement {
  const { issues } = use(FormContext)!;
  const { value, set, error } = useField(path);
  const [typed, setTyped] = useState<Condition[]>([]);
  const current = same(toMatch(typed), value ?? {}) ? typed : toConditions(value);
  const rows = current.length === 0 && required ? [BLANK] : current;
  const change = (next: Condition[]): void => {
    const match = toMatch(next);
    setTyped(next);
    if (next.length === 0 && onEmpty) onEmpty();
    else set(Object.keys(match).length > 0 || required ? match : undefined);
  };
  const errorAt = (attribute: string): string | undefined =>
    issues.find((issue) => same(issue.path.slice(0, path.length + 1), [...path, attribute]))
      ?.message;
  return (
    <Stack gap={6}>
      {rows.map((row, index) => (
        <Group key={index} gap={6} wrap="nowrap" align="flex-start">
          <Autocomplete
            aria-label="Attribute"
            placeholder="Attribute"
            w="32%"
            data={ATTRIBUTES}
            value={row.attribute}
            onChange={(attribute) => change(rows.with(index, { ...row, attribute }))}
          />
          <Text size="sm" c="dimmed" lh="36px">
            is
          </Text>
          <TagsInput
            aria-label={`Values of ${row.attribute || 'the attribute'}`}
            placeholder={
              listOf(row.values).length > 0 ? 'or…' : (EXAMPLES.get(row.attribute) ?? 'Value')
            }
            flex={1}
            styles={{ inputField: { minWidth: 32, width: 32 } }}
            miw={0}
            isDuplicate={(text, texts) => texts.includes(text)}
            value={listOf(row.values).map(textOf)}
            error={errorAt(row.attribute)}
            onChange={(texts) =>
              change(rows.with(index, { ...row, values: readValues(texts, row.values) }))
            }
          />
          <RemoveButton
            label={`Remove condition ${row.attribute}`}
            onClick={() => change(rows.toSpliced(index, 1))}
          />
        </Group>
      ))}
      {error && !rows.some((row) => errorAt(row.attribute)) && <Input.Error>{error}</Input.Error>}
      <AddButton label="Add condition" onClick={() => change([...rows, BLANK])} />
    </Stack>
  );
}

/** A field that takes one match or a list of them, of which any may hold. */
export function MatchListField({ field, noun }: { field: string; noun: string }): ReactElement {
  const { value, set, error } = useField([field]);
  const matches = listOf(value);
  const store = (next: unknown[]): void => set(next.length > 1 ? next : next[0]);
  return (
    <Stack gap={6}>
      {matches.map((_match, index) => (
        <Paper key={index} withBorder p="xs">
          <MatchField
            required
            path={Array.isArray(value) ? [field, index] : [field]}
            onEmpty={() => store(matches.toSpliced(index, 1))}
          />
        </Paper>
      ))}
      {error && matches.length === 0 && <Input.Error>{error}</Input.Error>}
      <AddButton label={`Add ${noun}`} onClick={() => store([...matches, {}])} />
    </Stack>
  );
}
