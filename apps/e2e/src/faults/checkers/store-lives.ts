import { groupBy, overlap, type History, type Span } from '../history';

/** Units that were leased before a store was lost can be spent for this long. */
const LEASE_MS = 250;

/**
 * Splits events where Redis lost its counters, and leaves out those that straddle the loss. A loss
 * counts only if an instance reported an outage during it.
 */
export function byStoreLife<T extends Span>(
  { fault, calls }: History,
  events: readonly T[],
): T[][] {
  const reported = calls.filter(({ withoutStore }) => withoutStore);
  const losses = fault
    .filter((loss) => loss.kind === 'kill-redis' && reported.some((span) => overlap(span, loss)))
    .map(({ fromMs, toMs }) => ({ fromMs, toMs: toMs + LEASE_MS }));
  const clear = events.filter((event) => !losses.some((loss) => overlap(loss, event)));
  const lifeOf = ({ fromMs }: T): number => losses.filter(({ toMs }) => toMs < fromMs).length;
  return [...groupBy(clear, lifeOf).values()];
}
