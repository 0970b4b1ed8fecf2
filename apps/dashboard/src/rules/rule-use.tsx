import { Badge, Group, Progress, Stack, Text } from '@mantine/core';
import type { Rule, RuleStatus, ServiceStatus } from '@spillway/contracts';
import type { ReactElement } from 'react';
import { useRuleNow } from '../live/in-force';
import { formatCount, plural } from '../format/figures';
import { useServiceStatus } from '../live/watch';
import { fleetLimit, movedLimit } from './allowance';

const IDLE: Omit<RuleStatus, 'rule'> = {
  passedPerS: 0,
  refusedPerS: 0,
  shadowedPerS: 0,
  withoutStorePerS: 0,
  evictedPerS: 0,
  keys: 0,
  held: 0,
  queued: 0,
};

function warnings(
  rule: Rule,
  now: Omit<RuleStatus, 'rule'>,
  status: ServiceStatus,
): [string, string][] {
  const open = status.breakers.filter(
    (one) => one.rule === rule.name && one.open + one.halfOpen > 0,
  );
  const all: [amount: number, color: string, text: string][] = [
    [open.length, 'red', `Open for ${plural(open.length, 'resource')}`],
    [now.refusedPerS, 'orange', `Refusing ${formatCount(now.refusedPerS)}/s`],
    [now.shadowedPerS, 'violet', `Would refuse ${formatCount(now.shadowedPerS)}/s`],
    [now.withoutStorePerS, 'red', `Without the store ${formatCount(now.withoutStorePerS)}/s`],
    [now.evictedPerS, 'yellow', `Evicting ${formatCount(now.evictedPerS)} keys/s`],
    [now.queued, 'gray', `${formatCount(now.queued)} queued`],
  ];
  return all.filter(([amount]) => amount > 0).map(([, color, text]) => [color, text]);
}

/** What a rule is doing now. Its height is fixed, so that live figures move no row. */
export function RuleUse(props: { rule: Rule }): ReactElement {
  const rule = useRuleNow(props.rule);
  const status = useServiceStatus();
  if (rule.mode === 'off' || !status?.rates) {
    return (
      <Text size="sm" c="dimmed" h={54}>
        {rule.mode === 'off' ? 'Not in use' : 'No recent reports'}
      </Text>
    );
  }
  const now = status.rules.find((one) => one.rule === rule.name) ?? IDLE;
  const limit = movedLimit(rule, now.limit) ?? fleetLimit(rule, status.instances);
  const [used, unit] =
    rule.kind === 'concurrency' ? [now.held, 'in flight'] : [now.passedPerS, 'passed a second'];
  const shown = warnings(rule, now, status);
  return (
    <Stack gap={4} h={54}>
      <Text size="sm" truncate>
        <b>{formatCount(used)}</b>
        <Text span inherit c="dimmed">
          {limit === undefined ? ` ${unit}` : ` of ${formatCount(limit)} ${unit}`}
          {'by' in rule && now.keys > 0 && ', all keys together'}
        </Text>
      </Text>
      {limit !== undefined && (
        <Progress
          aria-label={`Use of ${rule.name}`}
          size={5}
          flex="none"
          value={limit === 0 ? 100 : Math.min(100, (100 * used) / limit)}
          color={now.refusedPerS > 0 ? 'orange' : undefined}
        />
      )}
      <Group gap={4} wrap="nowrap" title={shown.map(([, text]) => text).join('\n')}>
        {shown.map(([color, text], index) => (
          <Badge key={index} color={color} px={6} flex={index === 0 ? 'none' : undefined}>
            {text}
          </Badge>
        ))}
      </Group>
    </Stack>
  );
}
