import type { Rule } from '@spillway/contracts';
import { usePolicy } from '../api/policy';
import { useServiceStatus } from '../live/watch';
import { activeIn, ruleAt } from './active';

/** A rule of the current service as its level leaves it, for drawing use against its limit. */
export function useRuleNow(rule: Rule): Rule {
  return ruleAt(rule, usePolicy().data?.policy ?? {}, activeIn(useServiceStatus()?.live)?.level);
}
