import { ceilingOf, durationMs, type LimitRule } from '@spillway/contracts';
import { Quota } from '../counter';
import { compileMatch, type Matcher } from '../match/compile-match';
import { MatchIndex } from '../match/match-index';
import type { Request } from '../match/request';

interface Override {
  readonly order: number;
  readonly matches: Matcher;
  readonly quota: Quota;
}

/** A rule's limit and its overrides, of which the first that matches wins. */
export class Quotas {
  readonly base: Quota;
  private readonly indexed = new MatchIndex<Override>();
  private readonly others: Override[] = [];

  /** Versions of a rule share `made`, because a lease ends when its key meets another `Quota`. */
  constructor(rule: LimitRule, made = new Map<string, Quota>()) {
    const perMs = rule.kind === 'rate' ? durationMs(rule.per) : 0;
    const quotaOf = ({ limit, burst = limit }: { limit: number; burst?: number }): Quota => {
      const numbers = `${limit} ${burst}`;
      if (!made.has(numbers)) made.set(numbers, new Quota(limit, perMs, burst));
      return made.get(numbers)!;
    };
    this.base = quotaOf({ ...rule, limit: ceilingOf(rule) });
    for (const [order, source] of (rule.overrides ?? []).entries()) {
      const override = { order, matches: compileMatch(source.match), quota: quotaOf(source) };
      if (!this.indexed.add(source.match, override)) this.others.push(override);
    }
  }

  quotaOf(request: Request): Quota {
    if (this.indexed.empty && this.others.length === 0) return this.base;
    let first = this.others.find(({ matches }) => matches(request));
    for (const override of this.indexed.find(request)) {
      if (override.order < (first?.order ?? Infinity) && override.matches(request))
        first = override;
    }
    return first?.quota ?? this.base;
  }
}
