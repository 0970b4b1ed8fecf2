import { Fieldset, NativeSelect, SimpleGrid, Stack, Text, TextInput } from '@mantine/core';
import { startDrillSchema, STEADY_WINDOW, validateWith } from '@spillway/contracts';
import type { DrillReport, StartDrill } from '@spillway/contracts';
import { useState, type ChangeEvent, type ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { ActionDialog } from '../dialogs/action-dialog';
import { useAction } from '../dialogs/use-action';
import { formatMs, formatShare } from '../format/figures';
import { useServiceStatus } from '../live/watch';
import { useService } from '../shell/scope';
import { useSearchParams } from '../shell/search-params';

const FAULTS = [
  { value: 'latency', label: 'Latency' },
  { value: 'error', label: 'Errors' },
];

type Field =
  | 'resource'
  | `fault.${'kind' | 'delay' | 'jitter'}`
  | 'share'
  | 'for'
  | `steady.${keyof StartDrill['steady']}`
  | 'reason';

/** The inputs' texts, under the names by which the schema reports their faults. */
type Draft = Record<Field, string>;

function draftOf(like: StartDrill | undefined, resource = ''): Draft {
  const latency = like?.fault.kind === 'latency' ? like.fault : undefined;
  const steady = like?.steady ?? { availability: '99%' };
  return {
    resource: like?.resource ?? resource,
    'fault.kind': like?.fault.kind ?? 'latency',
    'fault.delay': latency?.delay ?? '500ms',
    'fault.jitter': latency ? (latency.jitter ?? '') : '100ms',
    share: like?.share ?? '10%',
    for: like?.for ?? '1m',
    'steady.resource': steady.resource ?? '',
    'steady.p99': steady.p99 ?? '',
    'steady.errorRate': steady.errorRate ?? '',
    'steady.availability': steady.availability ?? '',
    'steady.window': steady.window ?? STEADY_WINDOW,
    reason: like?.reason ?? '',
  };
}

function planOf(draft: Draft): StartDrill {
  const text = (field: Field): string | undefined => draft[field].trim() || undefined;
  const kind = draft['fault.kind'];
  const latency = { delay: text('fault.delay'), jitter: text('fault.jitter') };
  return validateWith(startDrillSchema, {
    resource: draft.resource,
    fault: { kind, ...(kind === 'latency' && latency) },
    share: text('share'),
    for: text('for'),
    steady: {
      resource: draft['steady.resource'] || undefined,
      p99: text('steady.p99'),
      errorRate: text('steady.errorRate'),
      availability: text('steady.availability'),
      window: text('steady.window'),
    },
    reason: draft.reason,
  });
}

export function StartDialog({ like }: { like?: StartDrill }): ReactNode {
  const ref = useService();
  const status = useServiceStatus();
  const [search, setSearch] = useSearchParams<'new' | 'drill' | 'resource'>();
  const [draft, setDraft] = useState(() => draftOf(like, search.resource));
  const { dialog, errorAt } = useAction({
    run: async () =>
      call<DrillReport>(`${servicePath(ref)}/drills`, { method: 'POST', body: planOf(draft) }),
    refreshes: 'drills',
    fields: [...Object.keys(draft), 'steady'],
    onDone: ({ id }) => setSearch({ new: undefined, drill: id }, { replace: true }),
  });
  const field = (name: Field, label: string): object => ({
    label,
    value: draft[name],
    error: errorAt(name),
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) =>
      setDraft({ ...draft, [name]: target.value }),
  });
  const judged = draft['steady.resource'];
  const seen = (status?.resources ?? []).map(({ resource }) => resource);
  const names = [...new Set([...seen, draft.resource, judged])].filter(Boolean).sort();
  const choices = (none: string): { value: string; label: string }[] => [
    { value: '', label: none },
    ...names.map((value) => ({ value, label: value })),
  ];
  const now = judged ? status?.resources.find((one) => one.resource === judged) : status?.rates;

  return (
    <ActionDialog
      title={`Drill ${ref.service} in ${ref.environment}`}
      action="Start drill"
      destructive
      onClose={() => setSearch({ new: undefined }, { replace: true })}
      {...dialog}
    >
      <Fieldset legend="What to inject" p="sm">
        <Stack gap="xs">
          <NativeSelect {...field('resource', 'Into')} data={choices('Choose…')} data-autofocus />
          <SimpleGrid cols={2} spacing="xs">
            <NativeSelect {...field('fault.kind', 'Fault')} data={FAULTS} />
            <TextInput {...field('share', 'Share of calls')} />
            {draft['fault.kind'] === 'latency' && (
              <>
                <TextInput {...field('fault.delay', 'Delay')} />
                <TextInput {...field('fault.jitter', 'Jitter (±)')} placeholder="None" />
              </>
            )}
            <TextInput {...field('for', 'For')} />
          </SimpleGrid>
        </Stack>
      </Fieldset>
      <Fieldset legend="Steady state: the drill stops if this breaks" p="sm">
        <Stack gap="xs">
          <NativeSelect
            {...field('steady.resource', 'Of')}
            data={choices('The whole service')}
            error={errorAt('steady') && 'Give at least one of the three limits.'}
          />
          <SimpleGrid cols={2} spacing="xs">
            <TextInput
              {...field('steady.availability', 'Availability at least')}
              placeholder="Any"
            />
            <TextInput {...field('steady.p99', 'P99 at most')} placeholder="Any" />
            <TextInput {...field('steady.errorRate', 'Error rate at most')} placeholder="Any" />
            <TextInput {...field('steady.window', 'Judged over')} />
          </SimpleGrid>
          <Text size="xs" c="dimmed" truncate>
            Now: P99 {formatMs(now?.p99Ms)}, error rate{' '}
            {formatShare(now?.admittedPerS ? now.errorsPerS / now.admittedPerS : null)}
          </Text>
        </Stack>
      </Fieldset>
      <TextInput
        {...field('reason', 'Reason')}
        description="Shown in the banner and kept in the audit log"
        maxLength={500}
      />
    </ActionDialog>
  );
}
