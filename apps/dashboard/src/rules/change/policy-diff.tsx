import { Badge, Box, Group, Paper, Stack, Text } from '@mantine/core';
import { diffPolicies, findExperiment, type Policy, type PolicyChange } from '@spillway/contracts';
import { RotateCcw } from 'lucide-react';
import { useMemo, type ReactElement, type ReactNode } from 'react';
import { describeSignal } from '../../alerts/describe-signal';
import { describeFeature } from '../../degradation/describe';
import { Effects } from '../../degradation/effects';
import { Treatment } from '../../experiments/treatment';
import { usePaged } from '../../layout/paged';
import { describeSchedule } from '../../schedules/describe';
import { DeclarationWords } from '../../sla/declaration-words';
import { describeRule } from '../describe-rule';
import { inFieldOrder } from '../form/draft';
import { ModeBadge } from '../mode-badge';
import { diffLines } from './diff-lines';
import { findRule, same } from './merge';

const CHANGE_COLORS = { added: 'teal', removed: 'red', changed: 'blue' } as const;
const PREFIXES: Record<string, string> = {
  features: 'Feature ',
  presets: 'Preset ',
  experiments: 'Experiment ',
  schedules: 'Schedule ',
};
const LINE_STYLES = {
  '+': { bg: 'var(--mantine-color-teal-light)' },
  '-': { bg: 'var(--mantine-color-red-light)' },
  ' ': { c: 'dimmed' },
  '…': { c: 'dimmed', fs: 'italic' },
} as const;

function Lines({ before, after }: { before: unknown; after: unknown }): ReactElement {
  const lines = useMemo(() => diffLines(before, after), [before, after]);
  return (
    <Box ff="monospace" fz="xs" lh={1.7} py={6}>
      {lines.map(({ sign, text }, index) => (
        <Box
          key={index}
          px="sm"
          {...LINE_STYLES[sign]}
          style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}
        >
          {`${sign} ${text}`}
        </Box>
      ))}
    </Box>
  );
}

/** The rule, feature or preset that a change names, as `policy` has it: as data and in words. */
function itemOf(
  { section, name }: PolicyChange,
  policy: Policy,
): { value: unknown; words: ReactNode } | undefined {
  if (section === 'features') {
    const value = new Map(Object.entries(policy.features ?? {})).get(name);
    if (value === undefined) return undefined;
    return { value: { [name]: value }, words: `At level 0 it is ${describeFeature(value)}.` };
  }
  if (section === 'sla') {
    const { sla, rules } = policy;
    return sla && { value: sla, words: <DeclarationWords sla={sla} own={rules} /> };
  }
  if (section === 'scaleSignals') {
    const signal = policy.scaleSignals?.[name.startsWith('scale-up') ? 'up' : 'down'];
    return signal && { value: signal, words: describeSignal(signal) };
  }
  if (section === 'schedules') {
    const schedule = policy.schedules?.find((one) => one.name === name);
    return schedule && { value: schedule, words: describeSchedule(schedule) };
  }
  if (section === 'experiments') {
    const experiment = findExperiment(policy, name);
    return (
      experiment && {
        value: experiment,
        words: <Treatment experiment={experiment} policy={policy} />,
      }
    );
  }
  if (section === 'baggage') {
    const value = policy.baggage;
    return value && { value, words: 'These callers may name the groups of their requests.' };
  }
  if (section === 'presets') {
    const preset = policy.presets?.find((one) => one.name === name);
    return preset && { value: preset, words: <Effects preset={preset} policy={policy} /> };
  }
  const rule = findRule(policy, name);
  return rule && { value: inFieldOrder(rule), words: describeRule(rule) };
}

interface ItemDiffProps {
  change: PolicyChange;
  before: Policy;
  after: Policy;
}

function ItemDiff({ change, before, after }: ItemDiffProps): ReactElement {
  const [old, next] = useMemo(
    () => [before, after].map((policy) => itemOf(change, policy)),
    [change, before, after],
  );
  const rule = change.section === 'rules' && findRule(after, change.name);
  return (
    <Paper withBorder style={{ overflow: 'hidden' }}>
      <Stack
        gap={4}
        p="sm"
        style={{ borderBottom: '1px solid var(--line)', overflowWrap: 'anywhere' }}
      >
        <Group gap="xs">
          <Text fw={600} size="sm">
            {PREFIXES[change.section]}
            {change.name}
          </Text>
          <Badge size="sm" variant="light" color={CHANGE_COLORS[change.change]}>
            {change.change}
          </Badge>
          {rule && <ModeBadge rule={rule} />}
        </Group>
        <Text component="div" size="sm" td={next ? undefined : 'line-through'}>
          {(next ?? old)?.words}
        </Text>
        {change.resets.length > 0 && (
          <Group gap={6} wrap="nowrap" c="var(--mantine-color-orange-light-color)">
            <RotateCcw size={14} style={{ flexShrink: 0 }} />
            <Text size="sm">
              Starts afresh: a new {change.resets.map((field) => `“${field}”`).join(' and ')} clears
              what this rule has counted.
            </Text>
          </Group>
        )}
      </Stack>
      <Lines before={old?.value} after={next?.value} />
    </Paper>
  );
}

/** What differs between two policies, item by item. */
export function PolicyDiff({ before, after }: { before: Policy; after: Policy }): ReactElement {
  const changes = useMemo(() => diffPolicies(before, after), [before, after]);
  const { rows, pager } = usePaged(changes, 10);
  const [oldRest, newRest] = [before, after].map(
    ({ sla, rules, features, presets, experiments, baggage, schedules, scaleSignals, ...rest }) =>
      rest,
  );
  const has = (kind: PolicyChange['change']): boolean =>
    changes.some(({ section, change }) => section === 'rules' && change === kind);
  return (
    <Stack gap="sm">
      {changes.length === 0 && (
        <Text size="sm" c="dimmed">
          No rule changes
          {same(before.rules ?? [], after.rules ?? []) ? '' : ', but their order does'}.
        </Text>
      )}
      {has('added') && has('removed') && (
        <Text size="sm" c="dimmed">
          A rule under a new name starts afresh, with nothing counted.
        </Text>
      )}
      {!same(oldRest, newRest) && (
        <Paper withBorder>
          <Lines before={oldRest} after={newRest} />
        </Paper>
      )}
      {rows.map((change) => (
        <ItemDiff
          key={`${change.section} ${change.name}`}
          change={change}
          before={before}
          after={after}
        />
      ))}
      {pager}
    </Stack>
  );
}
