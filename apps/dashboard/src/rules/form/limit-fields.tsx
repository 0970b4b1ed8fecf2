import { SimpleGrid, Stack, TagsInput, Text } from '@mantine/core';
import { listOf, RULE_DEFAULTS, ruleSchema } from '@spillway/contracts';
import { use, type ReactElement } from 'react';
import { formatCount } from '../../format/figures';
import { useServiceStatus } from '../../live/watch';
import { describeAllowance, isLimit } from '../allowance';
import { AutoFields, AutoSwitch } from './adaptive-fields';
import type { Draft } from './draft';
import { ChoiceField, FormContext, HINT_BELOW, TextField, textOf, useField } from './fields';
import { ATTRIBUTES } from './match-fields';

const ALGORITHMS = {
  'token-bucket': ['Token bucket', 'A steady rate that allows a burst.'],
  'leaky-bucket': ['Leaky bucket', 'Evenly spaced calls, with no burst.'],
  'fixed-window': ['Fixed window', 'The count starts over with each window.'],
  'sliding-window': ['Sliding window', 'Never more than the limit in any such span.'],
} as const;

const SCOPES = { cluster: ['Across the fleet'], instance: ['On each instance'] } as const;

export function takesBurst({ kind, algorithm = RULE_DEFAULTS.algorithm }: Draft): boolean {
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
  const auto = !isRate && draft.limit === 'auto';
  // A field that does not go with `auto` stays on screen, with its fault.
  if (auto && !draft.by && draft.scope !== 'cluster') {
    return (
      <Stack gap="sm">
        <AutoSwitch />
        <AutoFields />
      </Stack>
    );
  }
  return (
    <Stack gap="sm">
      {!isRate && <AutoSwitch />}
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
