import { BURN_ALERTS, burnRate, type SlaTerms, type Tally } from '@spillway/contracts';
import type { Reading } from '../degradation/triggers/reading';

/** Fewer prove nothing: at 99.95%, one failure among a new service's first 100 calls burns at 20×. */
const MIN_BAD_CALLS = 10;

type BurnAlert = (typeof BURN_ALERTS)[number];

/** A service's calls in each of the alerts' windows. */
export type Burn = Record<BurnAlert['long' | 'short'], Pick<Tally, 'total' | 'bad'>>;

export const BURN_WINDOWS = BURN_ALERTS.flatMap(({ long, short }) => [long, short]);

/** While a faster alert holds, a slower one lingers: it is no news, but neither is it over. */
export function readBurn(
  alert: BurnAlert,
  burn: Burn | undefined,
  target: Pick<SlaTerms, 'availability'>,
): Reading {
  if (!burn || burnRate(burn[alert.short], target) === null) return 'missing';
  const holds = ({ long, short, above }: BurnAlert): boolean =>
    burn[long].bad >= MIN_BAD_CALLS &&
    [long, short].every((window) => (burnRate(burn[window], target) ?? 0) > above);
  if (!holds(alert)) return 'calm';
  return BURN_ALERTS.find(holds) === alert ? 'above' : 'lingering';
}
