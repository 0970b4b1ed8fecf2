import { patched, type Experiment, type Rule } from '@spillway/contracts';
import { divide } from '@spillway/engine/layers';
import { isLimit } from '../rules/allowance';

function enforced(rule: Rule | undefined): string {
  const holds = rule && isLimit(rule) && (rule.mode ?? 'enforce') === 'enforce';
  return holds ? rule.limit.toLocaleString('en') : 'no limit';
}

/** What each group gets of a limit on total traffic. Undefined for a rule that is not divided. */
export function describeDivision(
  control: Rule,
  experiment: Experiment,
  treatment = patched(control, experiment.rules),
): string | undefined {
  const { whole, own } = divide({ control, treatment }, experiment);
  if (!isLimit(control) || control.by?.length || !own.control) return undefined;
  const parts = `the control has ${enforced(own.control)} and the treatment ${enforced(own.treatment)}`;
  const totals = [...new Set(whole.map(enforced))];
  return totals.length > 1 || totals[0] === 'no limit'
    ? parts
    : `${parts}, within ${totals[0]} for all requests`;
}
