import type { LimitRule } from '@spillway/contracts';
import type { Quota } from '../counter';
import type { Attributes } from '../decision';
import { DEFAULT_IPV6_PREFIX, Request } from '../match/request';
import { KeyMaker } from './key';
import { Quotas } from './quotas';

// How a server finds the key and quota that an instance would use.

function requestWith(attributes: Attributes): Request {
  const surroundings = { labels: {}, ipv6Prefix: DEFAULT_IPV6_PREFIX };
  const resource = String(attributes.resource ?? '');
  return new Request(resource, 'inbound', attributes, undefined, surroundings);
}

export function quotaFor(rule: LimitRule, attributes: Attributes = {}): Quota {
  return new Quotas(rule).quotaOf(requestWith(attributes));
}

export function publicKeyFor(rule: LimitRule, attributes: Attributes, keySecret: string): string {
  // A rule that skips or refuses an incomplete request has no key for it; an unused one stands in.
  const keys = new KeyMaker({ ...rule, onMissing: rule.onMissing === 'shared' ? 'shared' : 'ip' });
  return keys.publicKey(keys.keyOf(requestWith(attributes))!, keySecret);
}
