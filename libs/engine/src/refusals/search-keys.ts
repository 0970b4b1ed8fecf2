import { addressKey, boundedKey } from '../limit/key';
import { keyedHash, veilPath, veilSegment } from '../limit/private-text';
import { canonicalAddress, clientOf } from '../match/address';
import { normalizePath } from '../match/path';
import { DEFAULT_IPV6_PREFIX } from '../match/request';

/** Every form in which the log may hold the key that an operator typed. */
export function keyForms(text: string, keySecret: string): string[] {
  const client = clientOf(canonicalAddress(text), DEFAULT_IPV6_PREFIX);
  const keys = [boundedKey(text), boundedKey(client), addressKey(client)];
  const hashes = keys.map((key) => keyedHash(key, keySecret));
  const inUrl = text.startsWith('/')
    ? [veilPath(normalizePath(text), keySecret), keyedHash(normalizePath(text), keySecret)]
    : [];
  return [...new Set([text, ...keys, ...hashes, ...inUrl, veilSegment(text, keySecret)])];
}
