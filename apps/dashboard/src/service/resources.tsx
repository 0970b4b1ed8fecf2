import { Anchor, Badge, Button, Group, NativeSelect, Text } from '@mantine/core';
import { OVERFLOW_RESOURCE, type Rates, type ResourceStatus, type Rule } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import { Hand, Plus, Route, SlidersHorizontal } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { refusingLevel } from '../degradation/active';
import { RefusalsLink } from '../degradation/refusals-link';
import { byName, isFailing } from '../fleet/health';
import { rateColumns, RatesLine } from '../fleet/rate-columns';
import { formatCount } from '../format/figures';
import { EmptyState } from '../layout/empty-state';
import { FilterInput } from '../layout/filter-input';
import { LiveTable, type Column } from '../layout/live-table';
import { Section } from '../layout/section';
import { useCan } from '../session/session';
import { useService } from '../shell/scope';
import { useSearchParam } from '../shell/search-param';
import { matchesAllOf } from './limit';

/** Each order puts a higher score first. "Worst" is coarse, so that rows seldom change places. */
const ORDERS: { value: string; label: string; score(resource: ResourceStatus): number }[] = [
  {
    value: 'worst',
    label: 'Worst first',
    score: (one) =>
      (isFailing(one) ? 4 : 0) + (one.refusedPerS ? 2 : 0) + (one.admittedPerS ? 1 : 0),
  },
  { value: 'busiest', label: 'Busiest first', score: (one) => one.admittedPerS + one.refusedPerS },
  { value: 'slowest', label: 'Slowest first', score: (one) => one.p99Ms ?? -1 },
];

function ResourceName({ one, rates }: { one: ResourceStatus; rates: Rates | null }): ReactNode {
  const { resource, direction } = one;
  return (
    <>
      <Anchor
        size="sm"
        fw={550}
        title={`Chart ${resource}`}
        renderRoot={(root) => (
          <Link {...root} to="." search={(old: object) => ({ ...old, resource })} />
        )}
      >
        {resource}
      </Anchor>
      {direction === 'outbound' && (
        <Badge color="gray" size="sm" ml="xs" visibleFrom="xs">
          outbound
        </Badge>
      )}
      <RatesLine rates={rates} />
    </>
  );
}

function RuleActions({ one, rules }: { one: ResourceStatus; rules: readonly Rule[] }): ReactNode {
  const params = useService();
  const canEdit = useCan('operator');
  const refusing = one.refusedBy[0]?.rule;
  const level = refusingLevel(refusing);
  const matching = useMemo(() => {
    const matches = matchesAllOf(one.resource);
    return rules.find(({ match = {} }) => Object.keys(match).length > 0 && matches(match))?.name;
  }, [rules, one.resource]);
  const rule = refusing ?? matching;
  // These two names stand for many resources, and no rule can match them.
  const matchable = one.resource !== OVERFLOW_RESOURCE && !one.resource.endsWith(' (unmatched)');
  const toRules = (search: { edit?: string; rule?: string; new?: string }) => (root: object) => (
    <Link
      {...root}
      to="/env/$environment/services/$service/rules"
      params={params}
      search={(old: object) => ({ ...old, filter: undefined, order: undefined, ...search })}
    />
  );
  return (
    <Group gap={6} wrap="nowrap" justify="flex-end">
      {level && <RefusalsLink level={level} resource={one.resource} />}
      {rule && !level && (
        <Button
          size="compact-xs"
          miw={0}
          variant={refusing ? 'light' : 'subtle'}
          color={refusing ? 'orange' : 'gray'}
          leftSection={refusing ? <Hand size={12} /> : <SlidersHorizontal size={12} />}
          aria-label={`Open ${rule}${refusing ? ', which is refusing' : ' for'} ${one.resource}`}
          renderRoot={toRules(canEdit ? { edit: rule } : { rule })}
        >
          <Text span inherit truncate lh="sm">
            {rule}
          </Text>
        </Button>
      )}
      {canEdit && matchable && (
        <Button
          size="compact-xs"
          variant="default"
          flex="none"

          aria-label={`Add a rule for ${one.resource}`}
          renderRoot={toRules({ new: one.resource })}
        >
          <Plus size={12} />
          <Text span inherit ml={4} visibleFrom="xs">
            Rule
          </Text>
        </Button>
      )}
    </Group>
  );
}

interface Props {
  resources: readonly ResourceStatus[];
  rules: readonly Rule[];
  /** Without recent reports the resources' figures are unknown, not zero. */
  reported: boolean;
}

export function Resources({ resources, rules, reported }: Props): ReactNode {
  const [asked, setOrder] = useSearchParam('order');
  const order = ORDERS.find(({ value }) => value === asked) ?? ORDERS[0]!;
  const ratesOf = (one: ResourceStatus): Rates | null => (reported ? one : null);
  const columns: Column<ResourceStatus>[] = [
    { title: 'Resource', cell: (one) => <ResourceName one={one} rates={ratesOf(one)} /> },
    ...rateColumns<ResourceStatus>(ratesOf),
    {
      title: 'In flight',
      width: 80,
      figure: true,
      from: 'lg',
      cell: (one) => formatCount(ratesOf(one)?.inFlight),
    },
    {
      title: 'Rules',
      width: { base: 175, sm: 230 },
      figure: true,
      cell: (one) => <RuleActions one={one} rules={rules} />,
    },
  ];
  const controls = (
    <>
      <FilterInput label="Filter resources" />
      <NativeSelect
        size="xs"
        aria-label="Order"
        data={ORDERS.map(({ value, label }) => ({ value, label }))}
        value={order.value}
        onChange={(event) => setOrder(event.currentTarget.value)}
      />
    </>
  );
  return (
    <Section
      title="Resources"
      description="The last few seconds, across the fleet"
      flush
      actions={controls}
    >
      {resources.length === 0 ? (
        <EmptyState icon={Route} title="No traffic in the last 15 minutes">
          Routes and guarded calls appear here with their first request.
        </EmptyState>
      ) : (
        <LiveTable
          items={resources.toSorted(
            (a, b) => order.score(b) - order.score(a) || byName(a.resource, b.resource),
          )}
          columns={columns}
          keyOf={(one) => `${one.direction} ${one.resource}`}
          textOf={(one) => one.resource}
        />
      )}
    </Section>
  );
}
