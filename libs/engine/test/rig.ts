import { validatePolicy } from '@spillway/contracts';
import { Engine, ManualClock, type Decision, type Permit } from '../src';

/** An engine on a manual clock. Rules are named r0, r1, … and are rate rules unless they say. */
export function rig(rules, options = {}) {
  const clock = new ManualClock();
  const engine = new Engine({ clock, ...options });
  const apply = (rules, live = []) => {
    const named = rules.map((rule, index) => ({ name: `r${index}`, kind: 'rate', ...rule }));
    engine.apply({ policy: validatePolicy({ rules: named }), live, keySecret: 'secret' });
  };
  apply(rules);
  const check = (attributes?, resource = 'api', options?) =>
    engine.check(resource, attributes, options) as Decision;
  const enter = (attributes?, resource = 'api', options?) =>
    engine.enter(resource, attributes, options) as Permit;
  /** How many of `count` immediate requests pass. */
  const passes = (count, attributes?, resource?) =>
    Array.from({ length: count }, () => check(attributes, resource)).filter((d) => d.allowed)
      .length;
  return { clock, engine, apply, check, enter, passes };
}
