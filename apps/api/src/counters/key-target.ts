import { NotFoundException, UnprocessableEntityException } from '@nestjs/common';
import { canonicalAttribute, RULE_DEFAULTS } from '@spillway/contracts';
import type { CounterRequest, KeySelector, LimitRule } from '@spillway/contracts';
import {
  countersFor,
  publicKeyFor,
  publicKeyOf,
  quotaFor,
  resolveLayers,
  type NamedCounter,
  type RuleCounters,
} from '@spillway/engine';
import type { ServiceState } from '../services/service-store';

export type KeyTarget = Omit<Extract<CounterRequest, { op: 'peek' }>, 'op'>;

/** One counter, unless an experiment gives the rule's groups their own as well. */
export interface KeyTargets extends Pick<RuleCounters, 'taking'> {
  met: KeyTarget[];
  others: KeyTarget[];
}

/** The counters, key and limits that an instance would use for what an operator named. */
export function keyTargets(
  state: ServiceState | null,
  name: string,
  selector: KeySelector,
): KeyTargets {
  const rule = clusterRule(state, name);
  const by = (rule.by ?? []).map(canonicalAttribute);
  const given = Object.entries(selector.attributes ?? {});
  const attributes = Object.fromEntries(given.map(([n, value]) => [canonicalAttribute(n), value]));
  if (by.length === 0 && selector.key) {
    throw new UnprocessableEntityException(`"${name}" has no "by", so it has no keys to name.`);
  }
  if (!selector.key) requireAttributes(rule, by, attributes);
  // The key of one attribute is its value, which an override may name.
  else if (by.length === 1) attributes[by[0]!] ??= selector.key;

  const layers = { policy: state!.runnable ?? {}, live: state!.live };
  const { taking, met, others } = countersFor(rule, layers, Date.now(), attributes, selector.group);
  if (selector.group && !taking) {
    throw new UnprocessableEntityException(
      `No running experiment changes "${name}", so it has no groups.`,
    );
  }
  const key = selector.key
    ? publicKeyOf(rule, selector.key, state!.keySecret)
    : publicKeyFor(rule, attributes, state!.keySecret);
  const algorithm = rule.kind === 'rate' ? (rule.algorithm ?? RULE_DEFAULTS.algorithm) : rule.kind;
  const targetOf = (counter: NamedCounter): KeyTarget => {
    const { limit, perMs, capacity } = quotaFor(counter.rule, attributes);
    return { counter: counter.identity, key, algorithm, limit, perMs, capacity };
  };
  return { taking, met: met.map(targetOf), others: others.map(targetOf) };
}

function clusterRule(state: ServiceState | null, name: string): LimitRule {
  const { rules } = resolveLayers({ policy: state?.runnable ?? {}, live: state?.live }, Date.now());
  const rule = rules.find((each) => each.name === name);
  if (!rule) throw new NotFoundException(`The policy has no rule named "${name}".`);
  if ((rule.kind === 'rate' || rule.kind === 'concurrency') && rule.scope === 'cluster')
    return rule;
  throw new UnprocessableEntityException(
    `"${name}" has no shared counter: only a rate or concurrency rule with "scope: cluster" does.`,
  );
}

function requireAttributes(
  rule: LimitRule,
  by: string[],
  attributes: Record<string, string>,
): void {
  const missing = by.filter((name) => !Object.hasOwn(attributes, name) || !attributes[name]);
  const keyedByIp = attributes.ip && (rule.onMissing ?? RULE_DEFAULTS.onMissing) === 'ip';
  if (missing.length === 0 || keyedByIp) return;
  throw new UnprocessableEntityException(
    `"${rule.name}" counts by ${by.join(', ')}: give "key", or "attributes" with ${missing.join(', ')}.`,
  );
}
