import type { LimitRule } from '@spillway/contracts';
import type { Quota } from '../counter';
import type { Attributes } from '../decision';
import { compileMatch, compileMatches } from '../match/compile-match';
import { DEFAULT_IPV6_PREFIX, Request } from '../match/request';
import { KeyMaker } from './key';
import { HASH_MARK } from './private-text';
import { Quotas } from './quotas';

// How a server finds the key and quota that an instance would use.

export const SERVER_SURROUNDINGS = { labels: {}, ipv6Prefix: DEFAULT_IPV6_PREFIX };

export function requestWith(attributes: Attributes): Request {
  const resource = String(attributes.resource ?? '');
  return new Request(resource, 'inbound', attributes, undefined, SERVER_SURROUNDINGS);
}

/** Whether a rule's `match` and `except` select a request. `resource` is one of its attributes. */
export function selectorOf({
  match = {},
  except,
}: Pick<LimitRule, 'match' | 'except'>): (attributes: Attributes) => boolean {
  const included = compileMatch(match);
  const excluded = compileMatches(except);
  return (attributes) => {
    const request = requestWith(attributes);
    return included(request) && !excluded(request);
  };
}

export function quotaFor(rule: LimitRule, attributes: Attributes = {}): Quota {
  return new Quotas(rule).quotaOf(requestWith(attributes));
}

export function publicKeyFor(rule: LimitRule, attributes: Attributes, keySecret: string): string {
  // A rule that skips or refuses an incomplete request has no key for it; an unused one stands in.
  const keys = new KeyMaker({ ...rule, onMissing: rule.onMissing === 'shared' ? 'shared' : 'ip' });
  return keys.publicKey(keys.keyOf(requestWith(attributes))!, keySecret);
}

/** An operator may type a key as Spillway shows it, or as the requests carry it. */
export function publicKeyOf(rule: LimitRule, typed: string, keySecret: string): string {
  const isShown = typed.startsWith('~') || typed.includes(HASH_MARK);
  return isShown ? typed : new KeyMaker(rule).publicKey(typed, keySecret);
}
