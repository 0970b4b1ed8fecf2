import type { Rates, ServiceSummary } from '@spillway/contracts';
import {
  CircleCheck,
  CircleDashed,
  CircleX,
  DatabaseZap,
  FlaskConicalOff,
  Ghost,
  Hand,
  History,
  Lock,
  Timer,
  TrendingDown,
  Unplug,
  ZapOff,
  type LucideIcon,
} from 'lucide-react';
import { activeIn, DEGRADED_COLOR } from '../degradation/active';
import { haltProblems } from '../experiments/halts';
import { formatShare, plural } from '../format/figures';
import { SHADOW_COLOR } from '../shadow/color';
import { TRIAL_COLOR } from '../trials/color';

/** What can be the matter, worst first. Degradation leads, then the three that suspend a limit's bound. */
export const CONCERNS = {
  degraded: { color: DEGRADED_COLOR, icon: TrendingDown },
  shadow: { color: SHADOW_COLOR, icon: Ghost },
  withoutStore: { color: 'red', icon: DatabaseZap },
  evicting: { color: 'red', icon: DatabaseZap },
  breaker: { color: 'red', icon: ZapOff },
  failing: { color: 'red', icon: CircleX },
  halted: { color: 'orange', icon: FlaskConicalOff },
  silent: { color: 'yellow', icon: Unplug },
  refusing: { color: 'orange', icon: Hand },
  held: { color: 'yellow', icon: Lock },
  trial: { color: TRIAL_COLOR, icon: Timer },
  behind: { color: 'yellow', icon: History },
  healthy: { color: 'teal', icon: CircleCheck },
  absent: { color: 'gray', icon: CircleDashed },
} satisfies Record<string, { color: string; icon: LucideIcon }>;

export type ConcernKind = keyof typeof CONCERNS;

export interface Concern {
  kind: ConcernKind;
  title: string;
}

const ORDER = Object.keys(CONCERNS);
const FAILING_SHARE = 0.05;

export function rank({ kind }: Concern): number {
  return ORDER.indexOf(kind);
}

export function needsAttention(concern: Concern): boolean {
  return rank(concern) < ORDER.indexOf('healthy');
}

/** Errors are counted when calls end and admissions when they begin, so the ratio is capped. */
export function errorShare({ errorsPerS, admittedPerS }: Rates): number {
  return errorsPerS && Math.min(1, errorsPerS / admittedPerS);
}

export function refusedShare({ refusedPerS, admittedPerS }: Rates): number {
  return refusedPerS && refusedPerS / (refusedPerS + admittedPerS);
}

export function isFailing(rates: Rates): boolean {
  return errorShare(rates) >= FAILING_SHARE;
}

/** A service's state in a few words each, worst first. There is always one. */
export function summarize(service: ServiceSummary): Concern[] {
  const { rates, instances, instancesCurrent, instancesWithoutStore, openBreakers, live } = service;
  const found: Concern[] = [];
  const add = (when: unknown, kind: ConcernKind, title: string): void => {
    if (when) found.push({ kind, title });
  };
  const level = activeIn(live)?.level;
  const holds = live.filter(({ patch }) => patch.hold).length;
  add(level, 'degraded', `Degraded: level ${level}`);
  add(
    live.some(({ patch }) => patch.shadow),
    'shadow',
    'In shadow',
  );
  const withoutStore = instancesWithoutStore + service.endpointsWithoutStore;
  add(withoutStore, 'withoutStore', `${withoutStore} without the store`);
  add(openBreakers, 'breaker', `${plural(openBreakers, 'breaker')} open`);
  add(instances > 0 && !rates, 'silent', 'Not reporting');
  if (rates) {
    add(isFailing(rates), 'failing', `Failing ${formatShare(errorShare(rates))}`);
    add(rates.refusedPerS, 'refusing', `Refusing ${formatShare(refusedShare(rates))}`);
  }
  add(haltProblems(service).length, 'halted', 'Experiment halted');
  add(holds, 'held', plural(holds, 'hold'));
  add(
    live.some(({ patch }) => patch.trial),
    'trial',
    'Change on trial',
  );
  add(instancesCurrent < instances, 'behind', `${instances - instancesCurrent} on old rules`);
  add(instances === 0 && !service.endpoints, 'absent', 'No instances');
  add(found.length === 0, 'healthy', 'Healthy');
  return found;
}

export const byName = new Intl.Collator('en', { numeric: true }).compare;
