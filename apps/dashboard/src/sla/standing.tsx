import { Badge, Progress, SimpleGrid, Text } from '@mantine/core';
import { allowedBadShare, BURN_WINDOWS, durationMs, meetsP99 } from '@spillway/contracts';
import type { DeclaredSla, SlaStanding } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { formatCount, formatMs } from '../format/figures';
import { Stat } from '../layout/stat';
import { useServiceStatus } from '../live/watch';
import { span } from '../rules/describe-rule';
import { formatBudget, formatBurn, formatPercent, STATES } from './describe';

const BAD = 'var(--mantine-color-red-light-color)';

export function StateBadge({ state }: Pick<SlaStanding, 'state'>): ReactNode {
  return <Badge color={STATES[state].color}>{STATES[state].label}</Badge>;
}

/** Decoration beside the figure that it draws. */
export function BudgetBar({ left }: { left: number | null }): ReactNode {
  if (left === null) return null;
  return (
    <Progress.Root
      size="sm"
      aria-hidden
      bg={left < 0 ? 'var(--mantine-color-red-light)' : undefined}
    >
      <Progress.Section
        withAria={false}
        value={Math.max(0, left) * 100}
        color={left < 0.25 ? 'orange' : 'teal'}
      />
    </Progress.Root>
  );
}

export function StandingFigures({ terms, standing }: DeclaredSla): ReactNode {
  const { calls, availability, withinP99, budgetLeft, burnRates } = standing;
  const p99Ms = useServiceStatus()?.rates?.p99Ms;
  const overspent = (budgetLeft ?? 0) < 0 ? BAD : undefined;
  const allowed = calls.total * allowedBadShare(terms);
  return (
    <>
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        <Stat
          label={`Available (target ${terms.availability})`}
          value={formatPercent(availability)}
          color={overspent}
        />
        <Stat
          label={`Within ${terms.p99} (target 99%)`}
          value={formatPercent(withinP99, 2)}
          color={meetsP99(calls) === false ? BAD : undefined}
        />
        <div>
          <Stat label="Error budget left" value={formatBudget(budgetLeft)} color={overspent} />
          <BudgetBar left={budgetLeft} />
        </div>
        <Stat
          label="P99 now"
          value={formatMs(p99Ms)}
          color={(p99Ms ?? 0) > durationMs(terms.p99) ? BAD : undefined}
        />
        {BURN_WINDOWS.map((window) => (
          <Stat
            key={window}
            label={`Burn rate, ${span(window)}`}
            value={formatBurn(burnRates[window])}
            color={(burnRates[window] ?? 0) > 1 ? BAD : undefined}
          />
        ))}
      </SimpleGrid>
      <Text size="xs" c="dimmed" mt="sm">
        {budgetLeft === null
          ? 'No inbound call has been reported yet.'
          : `${formatCount(calls.bad)} of ${formatCount(calls.total)} calls failed or got a 503, and the target allows ${formatCount(allowed)}. A burn rate above 1× spends the budget faster than it is earned.`}
      </Text>
    </>
  );
}
