import { bucketValueMs, durationMs, slaTerms, type Policy, type Tally } from '@spillway/contracts';
import type { Cell } from './cell';

export const emptyTally = (): Tally => ({ total: 0, bad: 0, timed: 0, slow: 0 });

/** Every report asks. */
const targetsMs = new WeakMap<Policy, number | undefined>();

/** `policy` is a snapshot's, and so never changes. */
export function p99TargetMs(policy: Policy | null | undefined): number | undefined {
  if (!policy?.sla) return undefined;
  if (!targetsMs.has(policy)) {
    const terms = slaTerms(policy.sla);
    targetsMs.set(policy, terms && durationMs(terms.p99));
  }
  return targetsMs.get(policy);
}

/** Without a target, no call counts as timed. */
export function tallyOf(
  cell: Pick<Cell, 'admitted' | 'unavailable' | 'errors' | 'latency'>,
  targetMs: number | undefined,
): Tally {
  const { admitted, unavailable, errors, latency } = cell;
  const tally = { total: admitted + unavailable, bad: errors + unavailable, timed: 0, slow: 0 };
  if (targetMs === undefined) return tally;
  let isSlow = true;
  for (let i = latency.length - 2; i >= 0; i -= 2) {
    isSlow &&= bucketValueMs(latency[i]!) > targetMs;
    tally.timed += latency[i + 1]!;
    if (isSlow) tally.slow += latency[i + 1]!;
  }
  return tally;
}

export function addTally(sum: Tally, { total, bad, timed, slow }: Tally): void {
  sum.total += total;
  sum.bad += bad;
  sum.timed += timed;
  sum.slow += slow;
}
