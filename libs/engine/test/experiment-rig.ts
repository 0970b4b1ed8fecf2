import { validatePolicy } from '@spillway/contracts';
import { rig } from './rig';

export const paused = (name = 'trial-run') => ({
  id: 'pause',
  kind: 'experiment',
  owner: 'on-call',
  reason: 'test',
  patch: { experiment: { name, state: 'paused' as const } },
  sinceMs: 0,
});

/** An engine with one rule, `r0`. `run` starts or edits an experiment on it, and `run()` ends that. */
export function experimentRig(rule, options = {}, sections = {}) {
  const base = rig([], options);
  const rules = [{ name: 'r0', kind: 'rate', ...rule }];
  const run = (experiment?, live = []) => {
    const experiments = experiment && [{ name: 'trial-run', share: '50%', ...experiment }];
    base.engine.apply({ policy: validatePolicy({ rules, experiments, ...sections }), live });
  };
  /** A user whom the running experiment puts in `group`. */
  const userIn = (group, from = 0) => {
    const user = `user-${from}`;
    return base.engine.group('trial-run', { user }) === group ? { user } : userIn(group, from + 1);
  };
  run();
  return { ...base, run, userIn };
}
