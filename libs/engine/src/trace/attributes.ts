import {
  canonicalAttribute,
  isCredential,
  listOf,
  TRACE_LIMITS,
  type Match,
  type Rule,
} from '@spillway/contracts';
import { LONGEST_KEY } from '../limit/key';
import { keyedHash, veilPath } from '../limit/private-text';
import { canonicalAddress } from '../match/address';
import { normalizePath } from '../match/path';

// What a trace may hold of a request, and in what form.

const USUAL_KEYS = ['user', 'ip'];
const USUAL = [...USUAL_KEYS, 'method', 'path', 'tier', 'origin', 'priority'];

export function matchesOf(rule: Rule): Match[] {
  const overrides = 'overrides' in rule ? (rule.overrides ?? []) : [];
  return [rule.match ?? {}, ...listOf<Match>(rule.except), ...overrides.map(({ match }) => match)];
}

function keysOf(rule: Rule): string[] {
  return ('by' in rule ? (rule.by ?? []) : []).map(canonicalAttribute);
}

/** Those that a rule reads, beyond the two that every record has. */
export function attributesOf(rule: Rule): string[] {
  const matched = matchesOf(rule).flatMap(Object.keys).map(canonicalAttribute);
  const names = new Set([...keysOf(rule), ...matched]);
  return [...names].filter((name) => name !== 'resource' && name !== 'direction');
}

/** The usual attributes and those that the policy names; and of these, the ones to sample keys by. */
export function recordedFor(rules: readonly Rule[]): { attributes: string[]; samplers: string[] } {
  const named = new Set([...USUAL, ...rules.flatMap(attributesOf)]);
  const attributes = [...named].slice(0, TRACE_LIMITS.attributes);
  const keys = new Set([...USUAL_KEYS, ...rules.flatMap((rule) => keysOf(rule).slice(0, 1))]);
  const samplers = [...keys].filter((name) => attributes.includes(name));
  return { attributes, samplers: samplers.slice(0, TRACE_LIMITS.samplers) };
}

/** True when a trace has only hashes of this attribute's values. */
export function isVeiled(attribute: string): boolean {
  return isCredential(attribute) || attribute.startsWith('query.');
}

/** A value as it may leave the instance. Equal values stay equal, so keys and literals still work. */
export function veil(attribute: string, value: string, secret: string): string {
  let text = attribute === 'ip' ? canonicalAddress(value) : value;
  if (attribute === 'path') {
    text = veilPath(normalizePath(value).slice(0, 2 * LONGEST_KEY), secret);
  } else if (isVeiled(attribute) || text.length > LONGEST_KEY) text = keyedHash(text, secret);
  return text;
}
