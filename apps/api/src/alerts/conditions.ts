import {
  BURN_ALERTS,
  durationMs,
  SCALE_SIGNAL_DEFAULTS,
  slaTerms,
  statedRules,
} from '@spillway/contracts';
import type { AlertKind, ScaleSignals, Severity, SlaTerms, Snapshot } from '@spillway/contracts';
import { trippedBreakers } from '../degradation/triggers/open-breakers';
import {
  readBreakers,
  readTrigger,
  readWindow,
  type Reading,
} from '../degradation/triggers/reading';
import type { FullEvidence } from '../degradation/triggers/witness';
import type { Member, MemberBreaker } from '../metrics/presence/member';
import { sumCells, type Cell } from '../metrics/series/cell';
import { readBurn, type Burn } from './burn';

/** One second of one service. */
export interface Moment extends FullEvidence {
  burn: Burn | undefined;
}

/** Something to tell people of once it has held for `holdMs`. It is over after `calmMs` of calm. */
export interface Condition {
  key: string;
  /** What it is measured against. When this changes, its spell starts afresh. */
  terms?: string;
  kind: AlertKind | 'scale';
  severity: Severity;
  holdMs: number;
  calmMs: number;
  read(moment: Moment): Reading;
  /** Asked in the second in which it fires. */
  describe(moment: Moment): string;
}

/** For the alerts whose spells the policy does not set. */
export interface Patience {
  staleMs: number;
  calmMs: number;
}

const isReported = ({ seconds, secondMs }: Moment): boolean => seconds.at(secondMs) !== undefined;
const hasInstances = (moment: Moment): boolean => moment.members.length > 0 && isReported(moment);

function slaConditions(terms: SlaTerms, { calmMs }: Patience): Condition[] {
  const { p99, breachFor, availability } = terms;
  const breach: Condition = {
    key: 'p99',
    terms: `${p99} ${breachFor}`,
    kind: 'p99',
    severity: 'critical',
    holdMs: durationMs(breachFor),
    calmMs: durationMs(breachFor),
    read: (moment) => readTrigger({ kind: 'p99', above: p99, for: breachFor }, moment),
    describe: () => `P99 above its target of ${p99} for ${breachFor}`,
  };
  const burns = BURN_ALERTS.map((alert): Condition => ({
    key: `burn-rate:${alert.name}`,
    terms: availability,
    kind: 'burn-rate',
    severity: alert.name === 'fast' ? 'critical' : 'warning',
    holdMs: 0,
    calmMs: 5 * calmMs,
    read: (moment) => (isReported(moment) ? readBurn(alert, moment.burn, terms) : 'missing'),
    describe: () =>
      `Error budget of ${availability} burning at more than ${alert.above}× over ${alert.long} and ${alert.short}`,
  }));
  return [breach, ...burns];
}

/** One alert a rule, however many instances and resources it opens on, and however often. */
function breakerCondition(rule: string, { calmMs }: Patience): Condition {
  const tripped = ({ members, secondMs }: Moment): MemberBreaker[] =>
    trippedBreakers(members, rule, secondMs);
  return {
    key: `breaker:${rule}`,
    kind: 'breaker',
    severity: 'warning',
    holdMs: 0,
    calmMs,
    read: (moment) => readBreakers(tripped(moment), moment),
    describe(moment) {
      const open = tripped(moment);
      const [first, ...others] = new Set(open.map(({ resource }) => resource));
      const more = others.length ? ` and ${others.length} more` : '';
      const group = open.every(({ experiment }) => experiment)
        ? `, in the treatment of ${open[0]!.experiment}`
        : '';
      return `Breaker ${rule} opened on ${first}${more}${group}`;
    },
  };
}

function staleCondition({ hash }: Snapshot, { staleMs, calmMs }: Patience): Condition {
  const isStale = (member: Member): boolean => member.hash !== hash || member.skipped.length > 0;
  return {
    key: 'stale-rules',
    kind: 'stale-rules',
    severity: 'warning',
    holdMs: staleMs,
    calmMs,
    read: (moment) =>
      !hasInstances(moment) ? 'missing' : moment.members.some(isStale) ? 'above' : 'calm',
    describe({ members }) {
      const stale = members.filter(isStale);
      return `Stale rules on ${stale.length} of ${members.length} instances, such as ${stale[0]!.name}`;
    },
  };
}

/** Refused calls count, or a service that sheds load would ask to be made smaller. */
function offeredQps(cells: readonly Cell[]): number {
  const { admitted, refused } = sumCells(cells);
  return (admitted + refused) / cells.length;
}

function scaleCondition(direction: keyof ScaleSignals, qps: number, length?: string): Condition {
  const spell = length ?? SCALE_SIGNAL_DEFAULTS[direction];
  const holdMs = durationMs(spell);
  const holds = (cells: readonly Cell[]): boolean =>
    direction === 'up' ? offeredQps(cells) > qps : offeredQps(cells) < qps;
  return {
    // With the threshold in its key, an edited signal is sent anew.
    key: `${direction}:${qps}`,
    kind: 'scale',
    severity: 'warning',
    holdMs,
    calmMs: holdMs,
    read: (moment) => readWindow(moment, holdMs, holds),
    describe: () =>
      `Scale ${direction}: ${direction === 'up' ? 'above' : 'below'} ${qps} requests a second for ${spell}`,
  };
}

export function conditionsOf(snapshot: Snapshot, patience: Patience): Condition[] {
  const { policy } = snapshot;
  if (!policy) return [];
  const terms = policy.sla && slaTerms(policy.sla);
  const { up, down } = policy.scaleSignals ?? {};
  return [
    ...(terms ? slaConditions(terms, patience) : []),
    ...statedRules(policy)
      .filter(({ kind }) => kind === 'breaker')
      .map(({ name }) => breakerCondition(name, patience)),
    staleCondition(snapshot, patience),
    ...(up ? [scaleCondition('up', up.above, up.for)] : []),
    ...(down ? [scaleCondition('down', down.below, down.for)] : []),
  ];
}
