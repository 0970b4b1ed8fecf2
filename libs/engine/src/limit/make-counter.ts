import { durationMs, RULE_DEFAULTS, type LimitRule } from '@spillway/contracts';
import type { Health } from '../adaptive/health';
import type { Clock } from '../clock';
import { SlotCounter } from '../concurrency/slot-counter';
import type { Counter, SharedCounters } from '../counter';
import type { KeyBudget } from '../rate/key-budget';
import { RateCounter } from '../rate/rate-counter';
import type { RefusalLedger } from '../refusals/ledger';

export interface CounterHost {
  readonly clock: Clock;
  readonly health: Health;
  readonly instances: number;
  readonly budget: KeyBudget;
  readonly shared: SharedCounters | undefined;
  /** True where no rule can count by instance, because the callers are not instances. */
  readonly sharesAll?: boolean;
  readonly keySecret: string;
  readonly refusals: RefusalLedger;
}

export function isShared(rule: LimitRule, host: CounterHost): boolean {
  return host.shared !== undefined && (rule.scope === 'cluster' || host.sharesAll === true);
}

/** `owner.rule` is read again for the fields that an edit may change. */
export function makeCounter(
  owner: { readonly rule: LimitRule; readonly identity: string; publicKey(key: string): string },
  host: CounterHost,
): Counter {
  const { rule } = owner;
  const algorithm = rule.kind === 'rate' ? (rule.algorithm ?? RULE_DEFAULTS.algorithm) : rule.kind;
  if (isShared(rule, host)) {
    return host.shared!.counter({
      id: owner.identity,
      algorithm,
      publicKey: (key) => owner.publicKey(key),
      get exact() {
        return owner.rule.exact === true;
      },
      get onStoreFailure() {
        return owner.rule.onStoreFailure ?? RULE_DEFAULTS.onStoreFailure;
      },
    });
  }
  if (algorithm === 'concurrency' || rule.kind !== 'rate') return new SlotCounter();
  return new RateCounter(algorithm, durationMs(rule.per), host.clock, host.budget);
}
