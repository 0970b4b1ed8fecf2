import type { BreakerHold, BreakerStatus, LiveState, Rule } from '@spillway/contracts';
import { byName } from '../fleet/health';

export type BreakerState = BreakerStatus['instances'][number]['state'];

/** One breaker across the fleet. Without `resource`, it is a rule that no call has met yet. */
export interface Tile extends Omit<BreakerStatus, 'resource'> {
  key: string;
  resource?: string;
  /** The worst state on any instance. */
  state?: BreakerState;
  hold?: LiveState & BreakerHold;
}

const WORST_FIRST = ['open', 'half-open', 'closed', undefined];

function worstState({
  open,
  halfOpen,
  closed,
}: Omit<BreakerStatus, 'resource'>): BreakerState | undefined {
  if (open > 0) return 'open';
  if (halfOpen > 0) return 'half-open';
  return closed > 0 ? 'closed' : undefined;
}

/** A tile for each breaker that is reported, held or in the policy, so any hold can be released. */
export function breakerTiles(
  reported: readonly BreakerStatus[],
  rules: readonly Rule[],
  live: readonly LiveState[],
): Tile[] {
  const keyOf = (rule: string, resource = ''): string => `${rule} ${resource}`;
  const holds = new Map(
    live.flatMap((one) => {
      const { hold } = one.patch;
      return hold ? [[keyOf(hold.rule, hold.resource), { ...one, ...hold }] as const] : [];
    }),
  );
  const tiles = new Map<string, Tile>();
  const tiledRules = new Set<string>();
  const add = (breaker: Omit<Tile, 'key'>): void => {
    const key = keyOf(breaker.rule, breaker.resource);
    const hold = holds.get(key) ?? holds.get(keyOf(breaker.rule));
    tiles.set(key, { ...breaker, key, hold, state: worstState(breaker) });
    tiledRules.add(breaker.rule);
  };
  const idle = { closed: 0, open: 0, halfOpen: 0, instances: [] };

  reported.forEach(add);
  const shown = new Set([...tiles.values()].map(({ hold }) => hold));
  for (const hold of holds.values()) {
    if (!shown.has(hold)) add({ ...idle, rule: hold.rule, resource: hold.resource });
  }
  for (const { kind, name, mode } of rules) {
    if (kind === 'breaker' && mode !== 'off' && !tiledRules.has(name)) add({ ...idle, rule: name });
  }
  return [...tiles.values()].sort(
    (a, b) =>
      WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state) ||
      Number(!a.hold) - Number(!b.hold) ||
      byName(a.key, b.key),
  );
}
