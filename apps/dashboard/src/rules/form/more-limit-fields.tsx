import { Button, Checkbox, Group, Input, Paper, SimpleGrid, Text } from '@mantine/core';
import { RULE_DEFAULTS } from '@spillway/contracts';
import { use, type ReactElement } from 'react';
import { MovingRateFields } from './adaptive-fields';
import { valueAt } from './draft';
import { ChoiceField, FieldGroup, FormContext, TextField, useField } from './fields';
import { takesBurst } from './limit-fields';
import { AddButton, MatchField } from './match-fields';

/** More would make the form slow and no easier to read than the YAML. */
const MAX_OVERRIDES_SHOWN = 20;

const ON_MISSING = {
  ip: ['Count it by IP address'],
  shared: ['Count all such together'],
  skip: ['Leave it alone'],
  refuse: ['Refuse it'],
} as const;

const ON_STORE_FAILURE = {
  share: ['Each instance takes its share'],
  allow: ['Admit everything'],
  refuse: ['Refuse everything'],
} as const;

function Overrides(): ReactElement {
  const { draft, issues } = use(FormContext)!;
  const { value, set } = useField(['overrides']);
  const overrides: unknown[] = Array.isArray(value) ? value : [];
  const hidden = overrides.length - MAX_OVERRIDES_SHOWN;
  const error = issues.find(({ field }) => field === 'overrides')?.message;
  return (
    <FieldGroup title="Overrides" hint="Other limits for some keys. The first that matches wins.">
      {overrides.slice(0, MAX_OVERRIDES_SHOWN).map((override, index) => (
        <Paper key={index} withBorder p="xs">
          <MatchField required path={['overrides', index, 'match']} />
          <Group gap="xs" mt="xs" align="flex-start" wrap="nowrap">
            <TextField count path={['overrides', index, 'limit']} label="Their limit" />
            {(takesBurst(draft) || valueAt(override, ['burst']) !== undefined) && (
              <TextField count path={['overrides', index, 'burst']} label="Their burst" />
            )}
            <Button
              variant="subtle"
              color="red"
              ml="auto"
              mt={24}
              px="xs"
              flex="none"
              aria-label={`Remove override ${index + 1}`}
              onClick={() => set(overrides.length > 1 ? overrides.toSpliced(index, 1) : undefined)}
            >
              Remove
            </Button>
          </Group>
        </Paper>
      ))}
      {error && <Input.Error>{error}</Input.Error>}
      {hidden >= 0 ? (
        <Text size="xs" c="dimmed">
          The form shows the first {MAX_OVERRIDES_SHOWN}. The YAML view has them all.
        </Text>
      ) : (
        <AddButton label="Add override" onClick={() => set([...overrides, { match: {} }])} />
      )}
    </FieldGroup>
  );
}

export function MoreLimitFields(): ReactElement {
  const { draft } = use(FormContext)!;
  const exact = useField(['exact']);
  return (
    <>
      {('by' in draft || 'overrides' in draft) && <Overrides />}
      {('by' in draft || 'onMissing' in draft) && (
        <ChoiceField
          path={['onMissing']}
          label="When a request has no key"
          choices={ON_MISSING}
          fallback={RULE_DEFAULTS.onMissing}
        />
      )}
      <FieldGroup
        title="Queue"
        hint="Calls over the limit wait their turn rather than being refused."
      >
        <SimpleGrid cols={2}>
          <TextField
            path={['queue', 'maxWait']}
            label="Longest wait"
            placeholder="No queue"
            description="Such as 500ms"
          />
          <TextField
            count
            path={['queue', 'size']}
            label="Queue size"
            placeholder={RULE_DEFAULTS.queueSize}
          />
        </SimpleGrid>
      </FieldGroup>
      {draft.kind === 'rate' && <MovingRateFields />}
      {draft.scope === 'cluster' && (
        <FieldGroup title="Shared counter">
          <ChoiceField
            path={['onStoreFailure']}
            label="While the store does not answer"
            choices={ON_STORE_FAILURE}
            fallback={RULE_DEFAULTS.onStoreFailure}
          />
          <Checkbox
            label="Exact"
            description="Ask the store about every request, rather than leasing ahead in batches."
            checked={exact.value === true}
            error={exact.error}
            onChange={({ target }) => exact.set(target.checked || undefined)}
          />
        </FieldGroup>
      )}
    </>
  );
}
