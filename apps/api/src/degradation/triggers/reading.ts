import {
  durationMs,
  histogramCount,
  quantileMs,
  shareRatio,
  TRIGGER_DEFAULTS,
  type Trigger,
} from '@spillway/contracts';
import type { Member, MemberBreaker } from '../../metrics/presence/member';
import { sumCells, type Cell } from '../../metrics/series/cell';
import { fromText } from '../../metrics/series/cell-text';
import { seriesName, TOTAL } from '../../metrics/series/series-name';
import type { ServiceSeconds } from '../../metrics/series/service-seconds';
import { SECOND_MS } from '../../metrics/series/time';
import { trippedBreakers } from './open-breakers';
import { unexplainedErrors } from './own-errors';

/**
 * What one second says of a trigger's condition. It is `lingering` when the last few seconds together
 * are above the threshold and this one alone is not, which is usual with few calls a second.
 */
export type Reading = 'above' | 'lingering' | 'calm' | 'missing';

export interface Evidence {
  secondMs: number;
  seconds: Pick<ServiceSeconds, 'at'>;
  /** The instances that reported about then. */
  members: readonly Pick<Member, 'cpu' | 'eventLoopDelayMs' | 'breakers'>[];
  /** The names under which the presets in force refuse calls. */
  refusers?: ReadonlySet<string>;
}

type Second = NonNullable<ReturnType<ServiceSeconds['at']>>;
type Of<Kind> = Extract<Trigger, { kind: Kind }>;
type TrafficTrigger = Of<'p99' | 'error-rate' | 'qps'>;

const MAX_WINDOW_SECONDS = 10;

export const heldForMs = (trigger: Trigger): number =>
  durationMs(trigger.for ?? TRIGGER_DEFAULTS.for);

/** Those of the last `count` seconds that were reported, newest first. */
function lastSeconds({ seconds, secondMs }: Evidence, count: number): Second[] {
  return Array.from({ length: count }, (_, age) => seconds.at(secondMs - age * SECOND_MS)).filter(
    (second) => second !== undefined,
  );
}

export function cellsOf(evidence: Evidence, count: number, resource?: string): Cell[] {
  const series = resource
    ? [seriesName('inbound', resource), seriesName('outbound', resource)]
    : [TOTAL];
  return lastSeconds(evidence, count).map((second) =>
    sumCells(series.flatMap((name) => second.get(name) ?? []).map(fromText)),
  );
}

function isAbove(trigger: TrafficTrigger, cells: readonly Cell[], evidence: Evidence): boolean {
  const { admitted, errors, latency } = sumCells(cells);
  switch (trigger.kind) {
    case 'qps':
      return admitted / cells.length > trigger.above;
    case 'p99':
      return (quantileMs(latency, 0.99) ?? 0) > durationMs(trigger.above);
    case 'error-rate': {
      const isTooMany = (count: number): boolean =>
        count / Math.max(1, errors, histogramCount(latency)) > shareRatio(trigger.above);
      const { refusers } = evidence;
      if (!refusers || !isTooMany(errors)) return isTooMany(errors);
      const seconds = lastSeconds(evidence, MAX_WINDOW_SECONDS).slice(0, cells.length);
      return isTooMany(unexplainedErrors(errors, seconds, refusers, trigger.resource));
    }
  }
}

/** Tests the last few seconds of a condition that must hold for `forMs`. Undefined means unknown. */
export function readWindow(
  evidence: Evidence,
  forMs: number,
  holds: (cells: readonly Cell[]) => boolean | undefined,
  resource?: string,
): Reading {
  if (!evidence.seconds.at(evidence.secondMs)) return 'missing';
  const third = Math.ceil(forMs / 3 / SECOND_MS);
  const cells = cellsOf(evidence, Math.min(MAX_WINDOW_SECONDS, third), resource);
  const verdict = holds(cells);
  if (verdict) return holds(cells.slice(0, 1)) ? 'above' : 'lingering';
  return verdict === undefined ? 'missing' : 'calm';
}

/** Reports with no admitted call are calm, or a preset that refuses them all could never end. */
function readTraffic(trigger: TrafficTrigger, evidence: Evidence): Reading {
  const holds = (cells: readonly Cell[]): boolean | undefined => {
    if (isAbove(trigger, cells, evidence)) return true;
    const hangs = cells[0]!.inFlight > 0 && cells.every(({ latency }) => latency.length === 0);
    return hangs && trigger.kind !== 'qps' ? undefined : false;
  };
  return readWindow(evidence, heldForMs(trigger), holds, trigger.resource);
}

/** A breaker that no call reaches cannot close, and a preset may be what keeps the calls away. */
export function readBreakers(tripped: readonly MemberBreaker[], evidence: Evidence): Reading {
  if (evidence.members.length === 0 || !evidence.seconds.at(evidence.secondMs)) return 'missing';
  const rule = tripped[0]?.rule;
  const isReached = (name: string): boolean =>
    cellsOf(evidence, MAX_WINDOW_SECONDS, name).some(
      ({ admitted, blamed }) => admitted > 0 || blamed.some(([by]) => by === rule),
    );
  return [...new Set(tripped.map(({ resource }) => resource))].some(isReached) ? 'above' : 'calm';
}

/** A treatment group's breaker does not count: an experiment on a few must not degrade everyone. */
function readBreaker({ rule, resource }: Of<'breaker-open'>, evidence: Evidence): Reading {
  const watched = trippedBreakers(evidence.members, rule).filter(
    (breaker) => !breaker.experiment && breaker.resource === (resource ?? breaker.resource),
  );
  return readBreakers(watched, evidence);
}

function readMean(values: readonly (number | null)[], threshold: number): Reading {
  const known = values.filter((value) => value !== null);
  if (known.length === 0) return 'missing';
  return known.reduce((sum, value) => sum + value) / known.length > threshold ? 'above' : 'calm';
}

export function readTrigger(trigger: Trigger, evidence: Evidence): Reading {
  const vitals = (name: 'cpu' | 'eventLoopDelayMs'): (number | null)[] =>
    evidence.members.map((member) => member[name]);
  switch (trigger.kind) {
    case 'cpu':
      return readMean(vitals('cpu'), shareRatio(trigger.above));
    case 'event-loop-delay':
      return readMean(vitals('eventLoopDelayMs'), durationMs(trigger.above));
    case 'breaker-open':
      return readBreaker(trigger, evidence);
    default:
      return readTraffic(trigger, evidence);
  }
}
