import { Text } from '@mantine/core';
import { withSchedule, type Rule } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { describeDivision } from '../experiments/describe-division';
import { useInForce } from '../live/in-force';
import { SCHEDULE_COLOR } from '../schedules/describe';
import { TRIAL_COLOR } from '../trials/color';
import { isOnTrial, useTrial } from '../trials/tried';
import { findRule, same } from './change/merge';
import { describeRule } from './describe-rule';

function TimedNote({ rule }: { rule: Rule }): ReactNode {
  const { policy, schedules } = useInForce();
  const trial = useTrial();
  const now = findRule(policy, rule.name) ?? rule;
  const tried = isOnTrial(rule.name, trial);
  if (!tried && same(now, rule)) return null;
  const causes = [
    ...(tried ? ['on trial'] : []),
    ...schedules
      .filter((one) => withSchedule(rule, one) !== rule)
      .map(({ name }) => `by schedule ${name}`),
  ];
  let text = `Now, ${causes.join(' and ')}: ${now.mode === 'off' ? 'it is off.' : describeRule(now)}`;
  if (trial?.removed.includes(rule.name)) text = 'Its removal is on trial.';
  else if (same(now, rule)) text = 'It is new, and on trial.';
  return (
    <Text size="sm" fw={550} c={tried ? TRIAL_COLOR : SCHEDULE_COLOR}>
      {text}
    </Text>
  );
}

function ExperimentNote({ rule }: { rule: Rule }): ReactNode {
  const { rules, treatments } = useInForce();
  const treated = treatments.get(rule.name);
  if (!treated) return null;
  const control = rules.find(({ name }) => name === rule.name)!;
  const text =
    describeDivision(control, treated.experiment, treated.rule) ??
    `for the treatment, “${describeRule(treated.rule)}”`;
  return (
    <Text size="sm" fw={550} c="indigo">
      Now, by experiment {treated.experiment.name}: {text}
    </Text>
  );
}

/** Goes under a rule's sentence while a trial, a schedule or an experiment makes that untrue. */
export function RuleNowNote({ rule }: { rule: Rule }): ReactNode {
  return (
    <>
      <TimedNote rule={rule} />
      <ExperimentNote rule={rule} />
    </>
  );
}
