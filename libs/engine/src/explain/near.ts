import {
  canonicalAttribute,
  isCredential,
  listOf,
  type Explanation,
  type Rule,
} from '@spillway/contracts';
import { compileMatch, compileMatches } from '../match/compile-match';
import type { Request } from '../match/request';

const MAX_NEAR = 20;
const MAX_VALUES = 3;
const PLACES = new Set(['resource', 'path']);
const ROUTING = new Set([...PLACES, 'method', 'direction']);

/** Undefined for a rule that is about other requests altogether. */
function whyNot({ match = {}, except }: Rule, request: Request): string | undefined {
  const conditions = Object.entries(match);
  const failed = conditions.filter(([name, values]) => !compileMatch({ [name]: values })(request));
  if (failed.length === 0) {
    return compileMatches(except)(request) ? 'Its "except" spares this request.' : 'It is off.';
  }
  const [name, values] = failed[0]!;
  const elsewhere = PLACES.has(name) && conditions.every(([other]) => ROUTING.has(other));
  if (failed.length > 1 || elsewhere) return undefined;
  const wanted = listOf(values);
  const more = wanted.length > MAX_VALUES ? ` or one of ${wanted.length - MAX_VALUES} more` : '';
  const has = request.get(canonicalAttribute(name));
  const found =
    has === undefined
      ? `the request has no ${name}`
      : `it is ${isCredential(name) ? 'another' : has}`;
  return `It needs ${name} to be ${wanted.slice(0, MAX_VALUES).join(' or ')}${more}, and ${found}.`;
}

/** Of rules that do not apply, those that nearly do. */
export function nearRules(rules: readonly Rule[], request: Request): Explanation['near'] {
  const near: Explanation['near'] = [];
  for (const rule of rules) {
    const why = whyNot(rule, request);
    if (why && near.push({ rule: rule.name, why }) >= MAX_NEAR) break;
  }
  return near;
}
