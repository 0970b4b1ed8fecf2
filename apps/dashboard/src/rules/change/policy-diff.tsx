import { Badge, Box, Group, Paper, Stack, Text } from '@mantine/core';
import { diffPolicies, type Policy, type PolicyChange, type Rule } from '@spillway/contracts';
import { RotateCcw } from 'lucide-react';
import { useMemo, type ReactElement } from 'react';
import { usePaged } from '../../layout/paged';
import { describeRule } from '../describe-rule';
import { inFieldOrder } from '../form/draft';
import { ModeBadge } from '../mode-badge';
import { diffLines } from './diff-lines';
import { findRule, same } from './merge';

const CHANGE_COLORS = { added: 'teal', removed: 'red', changed: 'blue' } as const;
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

interface RuleDiffProps {
  change: PolicyChange;
  before?: Rule;
  after?: Rule;
}

function RuleDiff({ change, before, after }: RuleDiffProps): ReactElement {
  const [old, next] = useMemo(
    () => [before, after].map((rule) => rule && inFieldOrder(rule)),
    [before, after],
  );
  return (
    <Paper withBorder style={{ overflow: 'hidden' }}>
      <Stack
        gap={4}
        p="sm"
        style={{ borderBottom: '1px solid var(--line)', overflowWrap: 'anywhere' }}
      >
        <Group gap="xs">
          <Text fw={600} size="sm">
            {change.name}
          </Text>
          <Badge size="sm" variant="light" color={CHANGE_COLORS[change.change]}>
            {change.change}
          </Badge>
          {after && <ModeBadge rule={after} />}
        </Group>
        <Text size="sm" td={after ? undefined : 'line-through'}>
          {describeRule((after ?? before)!)}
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
      <Lines before={old} after={next} />
    </Paper>
  );
}

/** What differs between two policies, rule by rule. */
export function PolicyDiff({ before, after }: { before: Policy; after: Policy }): ReactElement {
  const changes = useMemo(() => diffPolicies(before, after), [before, after]);
  const { rows, pager } = usePaged(changes, 10);
  const [oldRest, newRest] = [before, after].map(({ rules, ...rest }) => rest);
  const has = (kind: PolicyChange['change']): boolean =>
    changes.some(({ change }) => change === kind);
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
        <RuleDiff
          key={change.name}
          change={change}
          before={findRule(before, change.name)}
          after={findRule(after, change.name)}
        />
      ))}
      {pager}
    </Stack>
  );
}
