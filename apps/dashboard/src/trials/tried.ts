import { trialIn, type Policy, type Rule, type Trial } from '@spillway/contracts';
import { useMemo } from 'react';
import { useServiceStatus } from '../live/watch';

/** What the current service has on trial. */
export function useTrial(): Trial | undefined {
  return trialIn(useServiceStatus()?.live ?? [])?.patch.trial;
}

export function isOnTrial(name: string, trial: Trial | undefined): boolean {
  return Boolean(trial?.removed.includes(name) || trial?.rules.some((rule) => rule.name === name));
}

/** `saved` with the rules that a trial adds, so that they can be watched like any other. */
export function useWithAddedRules(saved: Policy): Policy {
  const trial = useTrial();
  return useMemo(() => {
    const names = new Set(saved.rules?.map(({ name }) => name));
    const added = (trial?.rules ?? []).filter(({ name }) => !names.has(name)) as Rule[];
    return added.length > 0 ? { ...saved, rules: [...(saved.rules ?? []), ...added] } : saved;
  }, [saved, trial]);
}
