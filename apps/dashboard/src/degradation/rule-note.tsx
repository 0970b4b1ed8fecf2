import { Text } from '@mantine/core';
import { patchFor, presetsUpTo, type Rule, type RulePatch } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { usePolicy } from '../api/policy';
import { useServiceStatus } from '../live/watch';
import { activeIn, DEGRADED_COLOR } from './active';
import { describePatch } from './describe';

/** Goes under a rule's sentence, which is not the whole truth while a preset changes the rule. */
export function DegradedRuleNote({ rule }: { rule: Rule }): ReactNode {
  const level = activeIn(useServiceStatus()?.live)?.level ?? 0;
  const patches = presetsUpTo(usePolicy().data?.policy.presets, level).flatMap(
    ({ rules }) => patchFor(rule, rules) ?? [],
  );
  if (patches.length === 0) return null;
  return (
    <Text size="sm" fw={550} c={DEGRADED_COLOR}>
      Now, at level {level}: {describePatch(rule.name, Object.assign({}, ...patches) as RulePatch)}
    </Text>
  );
}
