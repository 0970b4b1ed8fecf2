import type { Policy, Rule } from '@spillway/contracts';
import { divide, resolveLayers, type Resolved } from '@spillway/engine/layers';
import { useRunnablePolicy } from '../sla/queries';
import { serverNowMs } from './clock';
import { useServiceStatus } from './watch';

/** Every row of a list asks, each second, and the answer seldom changes. */
const known = new WeakMap<Policy, { live: unknown; resolved: Resolved }>();

/** The current service's layers as its instances resolve them now. */
export function useInForce(): Resolved {
  const policy = useRunnablePolicy();
  const live = useServiceStatus()?.live;
  const last = known.get(policy);
  if (last && last.live === live && serverNowMs() < last.resolved.untilMs) return last.resolved;
  const resolved = resolveLayers({ policy, live }, serverNowMs());
  known.set(policy, { live, resolved });
  return resolved;
}

/** A rule of the current service as it holds now, for a request that no preset spares. */
export function useRuleNow(rule: Rule): Rule {
  const { rules, treatments } = useInForce();
  const control = rules.find(({ name }) => name === rule.name) ?? rule;
  const treated = treatments.get(rule.name);
  if (!treated || ('by' in control && control.by?.length)) return control;
  // An experiment that raises a total raises it for all requests together.
  const [whole] = divide({ control, treatment: treated.rule }, treated.experiment).whole;
  return whole.mode === 'off' ? control : whole;
}
