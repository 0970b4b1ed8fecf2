import { Text } from '@mantine/core';
import {
  EXPERIMENT_DEFAULTS,
  isSlaRule,
  patchFor,
  type Experiment,
  type Policy,
} from '@spillway/contracts';
import type { ReactNode } from 'react';
import { Effects } from '../degradation/effects';
import { alternatives } from '../rules/describe-rule';
import { useShownPolicy } from '../sla/queries';
import { describeDivision } from './describe-division';

export function describeAudience({ share, by, match, version, force }: Experiment): string {
  const when = alternatives(match);
  const forced = Object.entries(force ?? {}).map(
    ([group, matches]) => ` Always in the ${group} when ${alternatives(matches)}.`,
  );
  return [
    `${share} of traffic, assigned by ${(by ?? EXPERIMENT_DEFAULTS.by).join(' and ')}`,
    when && `, when ${when}`,
    version && `, on instances of version ${version}`,
    ', gets the treatment.',
    ...forced,
  ].join('');
}

/** Who gets an experiment's treatment, and what it is. */
export function Treatment(props: { experiment: Experiment; policy: Policy }): ReactNode {
  const { name, rules, features } = props.experiment;
  const generated = useShownPolicy().rules?.filter((rule) => isSlaRule(rule.name)) ?? [];
  const policy = { ...props.policy, rules: [...(props.policy.rules ?? []), ...generated] };
  return (
    <>
      <Text size="sm" mb={4} style={{ overflowWrap: 'anywhere' }}>
        {describeAudience(props.experiment)}
      </Text>
      {(rules ?? features) ? (
        <Effects preset={{ name, level: 1, rules, features }} policy={policy} />
      ) : (
        <Text size="sm" c="dimmed">
          It changes no rule or feature. The service’s code can ask which group a request is in.
        </Text>
      )}
      {policy.rules.map((rule) => {
        const division = patchFor(rule, rules) && describeDivision(rule, props.experiment);
        return (
          division && (
            <Text key={rule.name} size="sm" mt={4} style={{ overflowWrap: 'anywhere' }}>
              While it runs, {rule.name} is divided: {division}.
            </Text>
          )
        );
      })}
    </>
  );
}
