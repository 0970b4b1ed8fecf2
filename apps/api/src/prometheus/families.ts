import type { Tally } from '@spillway/contracts';
import { SHARED_FAMILIES, single, type Family, type Observed } from '@spillway/sdk/internal';

export const PREFIX = 'spillway_';

/** What a replica says of a service. Only the leader fills in what holds for the whole fleet. */
export interface ServiceReading extends Observed {
  tally: Tally | undefined;
  instances: number;
  instancesBehind: number;
  budgetLeft: number | null | undefined;
}

function slaCounter(name: string, figure: keyof Tally, help: string): Family<ServiceReading> {
  return { name, type: 'counter', help, read: ({ tally }) => single(tally?.[figure]) };
}

export const SERVICE_FAMILIES: readonly Family<ServiceReading>[] = [
  ...SHARED_FAMILIES,
  slaCounter('sla_calls_total', 'total', 'Inbound calls that were admitted or refused with 503.'),
  slaCounter('sla_bad_calls_total', 'bad', 'Inbound calls that failed or were refused with 503.'),
  slaCounter('sla_timed_calls_total', 'timed', 'Inbound calls that ended.'),
  slaCounter('sla_slow_calls_total', 'slow', 'Inbound calls that took longer than the P99 target.'),
  {
    name: 'sla_error_budget_left_ratio',
    type: 'gauge',
    help: "The share of 30 days' error budget that is unspent. Below 0 when it is overspent.",
    read: ({ budgetLeft }) => single(budgetLeft),
  },
  {
    name: 'instances',
    type: 'gauge',
    help: 'Instances that are connected to this replica.',
    read: ({ instances }) => single(instances),
  },
  {
    name: 'instances_behind',
    type: 'gauge',
    help: 'Those of them that do not enforce the current snapshot.',
    read: ({ instancesBehind }) => single(instancesBehind),
  },
];

export const LEADER: Family<boolean> = {
  name: 'leader',
  type: 'gauge',
  help: '1 on the replica that leads. It alone gives levels, revisions, targets and budgets.',
  read: (leads) => single(Number(leads)),
};
