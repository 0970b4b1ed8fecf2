import type { LiveState, Policy, SkippedRule } from '@spillway/contracts';
import { readRules } from './read-rules';

/**
 * Checks what is on trial as a pushed policy is checked. For a part that this version cannot read,
 * the one in `policy` stands in. Throws when the trial is malformed.
 */
export function readTrial(
  pushed: readonly LiveState[],
  policy: Policy,
): { live: LiveState[]; skipped: SkippedRule[] } {
  const skipped: SkippedRule[] = [];
  const live = pushed.map((state) => {
    const { trial } = state.patch;
    if (!trial) return state;
    const kept = Object.entries(trial.sections).filter(([, section]) => section !== null);
    const read = readRules({ ...Object.fromEntries(kept), rules: trial.rules }, policy);
    skipped.push(...read.skipped);
    const sections = { ...trial.sections };
    for (const [name] of kept) sections[name] = read.policy[name as keyof Policy] ?? null;
    delete sections.rules;
    return { ...state, patch: { trial: { ...trial, rules: read.policy.rules ?? [], sections } } };
  });
  return { live, skipped };
}
