import { badShare, budgetLeft, BURN_ALERTS, burnRate, meetsP99 } from '@spillway/contracts';
import type { BURN_WINDOWS, SlaStanding, SlaTerms, Tally } from '@spillway/contracts';

export interface Evidence {
  /** Over the last 30 days. */
  calls: Tally;
  recent: Record<(typeof BURN_WINDOWS)[number], Tally>;
}

/** How a service stands against its terms. */
export function standingOf(terms: SlaTerms, { calls, recent }: Evidence): SlaStanding {
  const bad = badShare(calls);
  const left = budgetLeft(calls, terms);
  const burnRates = {
    '5m': burnRate(recent['5m'], terms),
    '1h': burnRate(recent['1h'], terms),
    '6h': burnRate(recent['6h'], terms),
  };
  const isAtRisk =
    (burnRates['5m'] ?? 0) > BURN_ALERTS[0].above ||
    (burnRates['1h'] ?? 0) > 1 ||
    meetsP99(recent['5m']) === false;
  const stateOf = (): SlaStanding['state'] => {
    if (left === null) return 'no-data';
    if (left < 0 || meetsP99(calls) === false) return 'missed';
    return isAtRisk ? 'at-risk' : 'met';
  };
  return {
    state: stateOf(),
    calls,
    availability: bad === null ? null : 1 - bad,
    withinP99: calls.timed > 0 ? 1 - calls.slow / calls.timed : null,
    budgetLeft: left,
    burnRates,
  };
}
