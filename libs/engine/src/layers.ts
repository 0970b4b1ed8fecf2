import type { BreakerHold, LiveState, Policy, Rule } from '@spillway/contracts';

export interface ActiveHold extends BreakerHold {
  readonly cause: string;
  readonly expiresAtMs: number | undefined;
}

/** What is in force at one moment. */
export interface Resolved {
  readonly rules: readonly Rule[];
  /** The hold that wins comes first: one on a resource before one on a whole rule, then the newest. */
  readonly holds: readonly ActiveHold[];
  /** When this stops being true, on the server's clock. */
  readonly untilMs: number;
}

/** The one place where the layers meet: the policy, and over it the live state that has not expired. */
export function resolveLayers(
  policy: Policy,
  live: readonly LiveState[],
  serverNowMs: number,
): Resolved {
  const active = live.filter(({ expiresAtMs = Infinity }) => expiresAtMs > serverNowMs);
  const holds = active
    .toSorted((a, b) => b.sinceMs - a.sinceMs)
    .flatMap(({ patch: { hold }, owner, reason, expiresAtMs }) =>
      hold ? { ...hold, expiresAtMs, cause: `Held by ${owner}: ${reason}`.slice(0, 600) } : [],
    )
    .sort((a, b) => Number(a.resource === undefined) - Number(b.resource === undefined));
  const untilMs = active.reduce(
    (first, state) => Math.min(first, state.expiresAtMs ?? first),
    Infinity,
  );
  return { rules: policy.rules ?? [], holds, untilMs };
}
