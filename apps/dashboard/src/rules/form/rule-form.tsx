import { Button, Divider, SimpleGrid, Stack } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { RULE_DEFAULTS, type FieldIssue, type RuleKind } from '@spillway/contracts';
import { ChevronDown } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { KINDS } from '../kinds';
import { OverloadFields, VitalFields } from './adaptive-fields';
import { withKind, type Draft } from './draft';
import { ChoiceField, FieldGroup, FormContext, TextField, useField } from './fields';
import { LimitFields } from './limit-fields';
import { MatchField, MatchListField } from './match-fields';
import { MoreLimitFields } from './more-limit-fields';

const KIND_CHOICES = Object.fromEntries(
  Object.entries(KINDS).map(([kind, { label, purpose }]) => [kind, [label, purpose] as const]),
);

const MODES = {
  enforce: ['Enforce', 'Refuses what the rule says to refuse.'],
  shadow: ['Shadow', 'Counts what it would refuse, and refuses nothing.'],
  off: ['Off', 'Kept in the policy, and does nothing.'],
} as const;

const ACTIONS = {
  deny: ['Deny', 'Refuses every request that the rule applies to.'],
  allow: ['Allow only some', 'Refuses all but those listed. They still meet every other rule.'],
} as const;

const RARER_FIELDS = [
  'description',
  'except',
  'overrides',
  'onMissing',
  'queue',
  'exact',
  'onStoreFailure',
  'adapt',
  'warmUp',
];

function BreakerFields({ autoFocus }: { autoFocus: boolean }): ReactElement {
  const { failureRate, minimumCalls, window, openFor, probes } = RULE_DEFAULTS;
  return (
    <SimpleGrid cols={{ base: 2, xs: 3 }}>
      <TextField
        autoFocus={autoFocus}
        path={['failureRate']}
        label="Failure rate"
        placeholder={useField(['failureCount']).value ? 'None' : failureRate}
        description="Opens at or above it"
      />
      <TextField
        count
        path={['minimumCalls']}
        label="Minimum calls"
        placeholder={minimumCalls}
        description="Before it can open"
      />
      <TextField
        path={['window']}
        label="Window"
        placeholder={window}
        description="The calls that count"
      />
      <TextField
        path={['openFor']}
        label="Open for"
        placeholder={openFor}
        description="Before it probes"
      />
      <TextField
        count
        path={['probes']}
        label="Probes"
        placeholder={probes}
        description="Must pass to close it"
      />
      <TextField
        path={['timeout']}
        label="Timeout"
        placeholder="None"
        description="Counts as a failure"
      />
      <TextField
        path={['slowRate']}
        label="Slow rate"
        placeholder="None"
        description="Such as 80%"
      />
      <TextField
        path={['slowerThan']}
        label="Slower than"
        placeholder="None"
        description="Such as 300ms"
      />
      <TextField
        count
        path={['failureCount']}
        label="Failure count"
        placeholder="None"
        description="Opens at or above it"
      />
      <TextField
        path={['meanLatency']}
        label="Mean latency"
        placeholder="None"
        description="Opens above it"
      />
      <VitalFields />
    </SimpleGrid>
  );
}

function AccessFields({ draft }: { draft: Draft }): ReactElement {
  return (
    <>
      <ChoiceField inline path={['action']} label="Action" choices={ACTIONS} />
      {(draft.action === 'allow' || 'only' in draft) && (
        <FieldGroup title="Allowed" hint="A request passes if it fits any one of these.">
          <MatchListField field="only" noun="allowed callers" />
        </FieldGroup>
      )}
    </>
  );
}

interface Props {
  draft: Draft;
  issues: readonly FieldIssue[];
  onChange: (draft: Draft) => void;
}

export function RuleForm(form: Props): ReactElement {
  const { draft, onChange } = form;
  const [showsMore, setShowsMore] = useState(() => RARER_FIELDS.some((field) => field in draft));
  // Trying another kind and coming back loses nothing.
  const [byKind, setByKind] = useState<Record<string, Draft>>({});
  const chooseKind = (kind: string): void => {
    setByKind({ ...byKind, [String(draft.kind)]: draft });
    onChange(withKind(draft, kind as RuleKind, byKind[kind]));
  };
  const isLimit = draft.kind === 'rate' || draft.kind === 'concurrency';
  // Five kinds do not fit side by side on a phone.
  const narrow = useMediaQuery('(max-width: 30em)', false, { getInitialValueInEffect: false });
  const named = Boolean(draft.name);
  return (
    <FormContext value={form}>
      <Stack>
        <TextField
          autoFocus={!named}
          path={['name']}
          label="Name"
          placeholder="such as checkout-per-user"
        />
        <ChoiceField
          inline={!narrow}
          path={['kind']}
          label="Kind"
          choices={KIND_CHOICES}
          onChoose={chooseKind}
        />
        <FieldGroup
          title="Applies to"
          hint={
            draft.match
              ? 'Requests that meet every condition.'
              : 'Every request, until you add a condition.'
          }
        >
          <MatchField path={['match']} />
        </FieldGroup>
        <Divider />
        {isLimit && <LimitFields autoFocus={named} />}
        {draft.kind === 'breaker' && <BreakerFields autoFocus={named} />}
        {draft.kind === 'overload' && <OverloadFields />}
        {draft.kind === 'access' && <AccessFields draft={draft} />}
        <ChoiceField
          inline
          path={['mode']}
          label="Mode"
          choices={MODES}
          fallback={RULE_DEFAULTS.mode}
        />
        <Divider />
        {showsMore ? (
          <>
            <FieldGroup title="Exceptions" hint="Requests that the rule leaves alone.">
              <MatchListField field="except" noun="exception" />
            </FieldGroup>
            {isLimit && <MoreLimitFields />}
            <TextField
              path={['description']}
              label="Description"
              placeholder="Why this rule is here"
            />
          </>
        ) : (
          <Button
            variant="subtle"
            size="compact-sm"
            w="fit-content"
            leftSection={<ChevronDown size={14} />}
            onClick={() => setShowsMore(true)}
          >
            More options
          </Button>
        )}
      </Stack>
    </FormContext>
  );
}
