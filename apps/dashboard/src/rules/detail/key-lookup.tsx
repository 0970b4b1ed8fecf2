import { Button, Group, NativeSelect, Paper, Progress, Stack, Text } from '@mantine/core';
import { TextInput } from '@mantine/core';
import { GROUPS, groupSchema } from '@spillway/contracts';
import type { KeySelector, KeyStatus, LimitRule } from '@spillway/contracts';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactElement } from 'react';
import { call } from '../../api/client';
import { ActionDialog } from '../../dialogs/action-dialog';
import { useAction } from '../../dialogs/use-action';
import { formatSpan } from '../../format/time';
import { Loaded } from '../../layout/loaded';
import { Section } from '../../layout/section';
import { useInForce } from '../../live/in-force';
import { useCan } from '../../session/session';

const REFRESH_MS = 2_000;

interface RemainderProps {
  rule: LimitRule;
  /** Of the rule, in the API. */
  path: string;
  selector: KeySelector;
}

function Remainder({ rule, path, selector }: RemainderProps): ReactElement {
  const canReset = useCan('operator');
  const [confirming, setConfirming] = useState(false);
  const ask = (verb: string): Promise<KeyStatus> =>
    call(`${path}/keys/${verb}`, { method: 'POST', body: selector });
  const query = useQuery({
    queryKey: ['key', path, selector],
    queryFn: () => ask('lookup'),
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
  const reset = useAction({
    run: () => ask('reset'),
    refreshes: 'key',
    onDone: () => setConfirming(false),
  });
  // A remainder that could not be refreshed would mislead, so the error takes its place.
  const current = { ...query, data: query.error ? undefined : query.data };
  return (
    <Loaded query={current}>
      {({ key, remaining, capacity, resetMs, group }) => (
        <Paper withBorder p="sm">
          <Group justify="space-between" wrap="nowrap" mb="xs">
            <div style={{ overflowWrap: 'anywhere' }}>
              <Text fw={600}>
                {remaining.toLocaleString('en')} of {capacity.toLocaleString('en')} left
              </Text>
              <Text size="xs" c="dimmed">
                {rule.by?.length ? `Key ${key}` : 'All callers together'}
                {group && ` · in the ${group} group`}
                {remaining < capacity &&
                  resetMs > 0 &&
                  ` · more in ${resetMs < 1_000 ? 'under a second' : formatSpan(resetMs)}`}
              </Text>
            </div>
            {canReset && (
              <Button variant="default" size="xs" flex="none" onClick={() => setConfirming(true)}>
                Reset
              </Button>
            )}
          </Group>
          <Progress
            aria-label="Remainder"
            size={5}
            value={capacity && (100 * remaining) / capacity}
            color="teal"
          />
          {confirming && (
            <ActionDialog
              {...reset.dialog}
              title="Reset this counter?"
              action="Reset counter"
              onClose={() => setConfirming(false)}
            >
              <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
                What {rule.by?.length ? key : 'everyone'} has spent under {rule.name} is forgotten
                across the fleet. This goes in the audit log.
              </Text>
            </ActionDialog>
          )}
        </Paper>
      )}
    </Loaded>
  );
}

interface Props extends Omit<RemainderProps, 'selector'> {
  /** A key to show from the start, as the list of refused keys gives it. */
  pickedKey?: string;
}

/** What one key of a fleet-wide rule has left, and a way to give it all back. */
export function KeyLookup({ rule, path, pickedKey }: Props): ReactElement {
  const by = rule.by ?? [];
  const [asked, setAsked] = useState<KeySelector | undefined>(
    pickedKey === undefined ? undefined : { key: pickedKey },
  );
  const experiment = useInForce().treatments.get(rule.name)?.experiment.name;
  const [group, setGroup] = useState<KeySelector['group']>();
  const named = by.length === 0 ? {} : asked;
  const selector = named && { ...named, group: experiment ? group : undefined };
  // An override can give the key another limit, and these decide which one applies.
  const deciding = (rule.overrides ?? []).flatMap(({ match }) => Object.keys(match));
  const beyondKey = [...new Set(deciding)].filter((name) => by.length > 1 || name !== by[0]);
  return (
    <Section
      title={by.length > 0 ? 'Look up a key' : 'Shared counter'}
      description="What is left of the limit, across the fleet"
    >
      <Stack gap="sm">
        {by.length > 0 && (
          <form
            onSubmit={(event) => {
              event.preventDefault();
              const given = [...new FormData(event.currentTarget)].filter(
                ([, value]) => value !== '',
              );
              setAsked({ attributes: Object.fromEntries(given) as Record<string, string> });
            }}
          >
            <Group gap="xs" align="flex-end">
              {[...new Set([...by, ...deciding])].map((name) => (
                <TextInput
                  key={name}
                  name={name}
                  label={name}
                  flex="1 1 120px"
                  autoComplete="off"
                  required={by.includes(name)}
                  withAsterisk={false}
                  placeholder={by.includes(name) ? undefined : 'For overrides'}
                />
              ))}
              <Button type="submit" variant="light">
                Look up
              </Button>
            </Group>
          </form>
        )}
        {experiment && (
          <NativeSelect
            label={`Group in ${experiment}`}
            data={[
              { value: '', label: by.length > 0 ? 'As the key is assigned' : 'None' },
              ...GROUPS,
            ]}
            value={group ?? ''}
            onChange={({ target }) => setGroup(groupSchema.safeParse(target.value).data)}
          />
        )}
        {selector && <Remainder rule={rule} path={path} selector={selector} />}
        {asked?.key && beyondKey.length > 0 && (
          <Text size="xs" c="dimmed">
            This leaves out overrides by {beyondKey.join(' or ')}. Fill in the fields above to count
            them.
          </Text>
        )}
      </Stack>
    </Section>
  );
}
