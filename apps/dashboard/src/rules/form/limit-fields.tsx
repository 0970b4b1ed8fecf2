import {
  Button,
  Checkbox,
  Group,
  Input,
  Paper,
  SimpleGrid,
  Stack,
  TagsInput,
  Text,
} from '@mantine/core';
import { listOf, RULE_DEFAULTS, ruleSchema } from '@spillway/contracts';
import { use, type ReactElement } from 'react';
import { formatCount } from '../../format/figures';
import { useServiceStatus } from '../../live/watch';
import { describeAllowance, isLimit } from '../allowance';
import { valueAt, type Draft } from './draft';
import {
  ChoiceField,
  FieldGroup,
  FormContext,
  HINT_BELOW,
  TextField,
  textOf,
  useField,
} from './fields';
import { AddButton, ATTRIBUTES, MatchField } from './match-fields';

/** More would make the form slow and no easier to read than the YAML. */
const MAX_OVERRIDES_SHOWN = 20;

const ALGORITHMS = {
  'token-bucket': ['Token bucket', 'A steady rate that allows a burst.'],
  'leaky-bucket': ['Leaky bucket', 'Evenly spaced calls, with no burst.'],
  'fixed-window': ['Fixed window', 'The count starts over with each window.'],
  'sliding-window': ['Sliding window', 'Never more than the limit in any such span.'],
} as const;

const SCOPES = { cluster: ['Across the fleet'], instance: ['On each instance'] } as const;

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

function takesBurst({ kind, algorithm = RULE_DEFAULTS.algorithm }: Draft): boolean {
  return kind === 'rate' && algorithm === 'token-bucket';
}

function Allowance(): ReactElement {
  const { kind, limit, per, by, scope } = use(FormContext)!.draft;
  const status = useServiceStatus();
  // Only these fields bear on it, so a fault in another does not hide it.
  const { data } = ruleSchema.safeParse({
    name: 'draft',
    kind,
    limit,
    by,
    scope,
    ...(kind === 'rate' && { per }),
  });
  return (
    <Text size="xs" c="dimmed" mt={-10} mih={18}>
      {data && isLimit(data) && status
        ? describeAllowance(data, status.instances)
        : 'One limit for the whole fleet, or one for each instance.'}
    </Text>
  );
}

/** The traffic that a limit for the whole fleet has to be weighed against. */
function Demand(): string {
  const { name, by, scope } = use(FormContext)!.draft;
  const now = useServiceStatus()?.rules.find(({ rule }) => rule === name);
  if (!now || by || scope !== 'cluster') return 'Calls';
  return `Calls. Now ${formatCount(now.passedPerS + now.refusedPerS)}/s arrive.`;
}

export function LimitFields({ autoFocus }: { autoFocus: boolean }): ReactElement {
  const { draft } = use(FormContext)!;
  const by = useField(['by']);
  const isRate = draft.kind === 'rate';
  return (
    <Stack gap="sm">
      <SimpleGrid cols={{ base: 2, xs: 3 }}>
        <TextField
          count
          autoFocus={autoFocus}
          path={['limit']}
          label="Limit"
          description={isRate ? <Demand /> : 'Calls in flight'}
        />
        {isRate && <TextField path={['per']} label="Per" description="Such as 1s, 10m or 1d" />}
        {(takesBurst(draft) || 'burst' in draft) && (
          <TextField
            count
            path={['burst']}
            label="Burst"
            description="Calls at once"
            placeholder={textOf(draft.limit)}
          />
        )}
      </SimpleGrid>
      <ChoiceField
        inline
        path={['scope']}
        label="Scope"
        choices={SCOPES}
        fallback={isRate ? undefined : RULE_DEFAULTS.scope}
      />
      <Allowance />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TagsInput
          label="Count by"
          description="Each key, such as each user, gets its own limit."
          placeholder={by.value ? undefined : 'Everyone together'}
          inputWrapperOrder={HINT_BELOW}
          data={ATTRIBUTES}
          value={listOf(by.value).map(textOf)}
          error={by.error}
          onChange={(names) => by.set(names.length > 0 ? names : undefined)}
        />
        {isRate && (
          <ChoiceField
            path={['algorithm']}
            label="Algorithm"
            choices={ALGORITHMS}
            fallback={RULE_DEFAULTS.algorithm}
          />
        )}
      </SimpleGrid>
    </Stack>
  );
}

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
