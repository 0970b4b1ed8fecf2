import { addressKey, boundedKey, keyedHash } from '../limit/key';
import { canonicalAddress, clientOf } from '../match/address';
import { DEFAULT_IPV6_PREFIX } from '../match/request';

/** Every form in which the log may hold the key that an operator typed. */
export function keyForms(text: string, keySecret: string): string[] {
  const client = clientOf(canonicalAddress(text), DEFAULT_IPV6_PREFIX);
  const keys = [boundedKey(text), boundedKey(client), addressKey(client)];
  return [...new Set([text, ...keys, ...keys.map((key) => keyedHash(key, keySecret))])];
}
