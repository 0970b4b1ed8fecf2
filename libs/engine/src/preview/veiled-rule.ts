import { canonicalAttribute, splitHttpResource } from '@spillway/contracts';
import type { Match, RateRule } from '@spillway/contracts';
import { textValues } from '../match/compile-match';
import { normalizePath } from '../match/path';
import { veilSegment } from '../limit/private-text';
import { isVeiled, matchesOf, veil } from '../trace/attributes';

/** An attribute that the rule tests with a pattern, where the trace has only hashes. */
export function hiddenPattern(rule: RateRule): string | undefined {
  const isPattern = (value: string): boolean => value !== '*' && value.includes('*');
  return matchesOf(rule)
    .flatMap(Object.entries<Match[string]>)
    .find(([name, values]) => isVeiled(name) && textValues(values).some(isPattern))?.[0];
}

function veiledTemplate(template: string, secret: string): string {
  const segments = normalizePath(template).split('/');
  return segments.map((part) => (/^:|\*/.test(part) ? part : veilSegment(part, secret))).join('/');
}

/** A value in a match, and the forms that a trace may have it in. */
function spellings(attribute: string, value: string, secret: string): string[] {
  if (value === '*' || attribute === 'ip') return [value];
  if (attribute === 'path') return [value, veiledTemplate(value, secret)];
  if (attribute !== 'resource') return [value, veil(attribute, value, secret)];
  const route = splitHttpResource(value);
  return route ? [value, `${route.method} ${veiledTemplate(route.path, secret)}`] : [value];
}

/** The rule as it has to be written to match recorded values as it would the real ones. */
export function veiledRule(rule: RateRule, secret: string): RateRule {
  const veiled = (match: Match): Match =>
    Object.fromEntries(
      Object.entries(match).map(([name, values]) => {
        const attribute = canonicalAttribute(name);
        const all = textValues(values).flatMap((value) => spellings(attribute, value, secret));
        return [name, [...new Set(all)]];
      }),
    );
  return {
    ...rule,
    match: veiled(rule.match ?? {}),
    except: [rule.except ?? []].flat().map(veiled),
    overrides: rule.overrides?.map((each) => ({ ...each, match: veiled(each.match) })),
  };
}
