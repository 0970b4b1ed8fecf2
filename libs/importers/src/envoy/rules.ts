import {
  descriptorNames,
  ENVOY_UNIT_MS,
  formatDuration,
  LIMITS,
  type Match,
  type RateRule,
} from '@spillway/contracts';
import type { RuleNames } from '../rule-names';
import { unitOf } from './config';
import { isPattern, type Path } from './paths';

export interface Selection {
  match: Match;
  except?: Match[];
}

const namesOf = ({ steps }: Path): ReturnType<typeof descriptorNames> =>
  descriptorNames(steps.map(({ descriptor }) => descriptor.key));

/** The descriptors of a request that Envoy's service would follow to the end of `path`. */
export function selectionOf(path: Path): Selection {
  const { resource, attributes } = namesOf(path);
  const match: Match = { resource };
  const except: Match[] = [];
  for (const [depth, step] of path.steps.entries()) {
    const attribute = attributes[depth]!;
    const winners = step.outrankedBy();
    if (step.descriptor.value) match[attribute] = step.descriptor.value;
    if (winners.length > 0) except.push({ [attribute]: winners[1] ? winners : winners[0]! });
  }
  return except.length > 0 ? { match, except } : { match };
}

/** The entries whose values each get a counter. An exact value has only one anyway. */
function countedBy(path: Path): string[] {
  return namesOf(path).attributes.filter((_, depth) => {
    const { value, share_threshold } = path.steps[depth]!.descriptor;
    return (!value || isPattern(value)) && !share_threshold;
  });
}

function titleOf({ steps, descriptor }: Path): string {
  const parts = steps.map(({ descriptor: { key, value } }) =>
    value ? `${key}_${value.replaceAll('*', '-any-').replace(/^-|-$/g, '')}` : key,
  );
  return descriptor.rate_limit?.name || parts.join('.');
}

/** The rule for a descriptor that has a limit. `replacedBy` are those that name it in `replaces`. */
export function ruleOf(path: Path, replacedBy: readonly Path[], names: RuleNames): RateRule {
  const { rate_limit: limit, shadow_mode, quota_mode } = path.descriptor;
  const by = countedBy(path);
  const envoy = {
    ...((quota_mode || limit!.quota_mode) && { quotaMode: true }),
    // One past the limit is enough to have the rule refused.
    ...(replacedBy.length > 0 && {
      replacedBy: replacedBy.slice(0, LIMITS.rules + 1).map(selectionOf),
    }),
  };
  return {
    name: names.from(titleOf(path)),
    kind: 'rate',
    ...selectionOf(path),
    ...(shadow_mode && { mode: 'shadow' }),
    algorithm: 'fixed-window',
    limit: limit!.requests_per_unit ?? 0,
    per: formatDuration(ENVOY_UNIT_MS[unitOf(limit!.unit)!]),
    ...(by.length > 0 && { by }),
    scope: 'cluster',
    ...(Object.keys(envoy).length > 0 && { envoy }),
  };
}
