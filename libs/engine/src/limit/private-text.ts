import { createHmac } from 'node:crypto';

export const HASH_MARK = '~hash:';
export const DIGEST_LENGTH = 22;

/** Looks like a token, a UUID or an email address; or like a hash, which it must not pass for. */
const PRIVATE = /@|~hash:|^(?=.*\d).{16}|^.{32}/s;

export function keyedHash(text: string, secret: string): string {
  const digest = createHmac('sha256', secret).update(text, 'utf16le').digest('base64url');
  return HASH_MARK + digest.slice(0, DIGEST_LENGTH);
}

/** A path's segment or a query's value, as it may leave the instance. */
export function veilSegment(segment: string, secret: string): string {
  return PRIVATE.test(segment) ? keyedHash(segment, secret).toLowerCase() : segment;
}

export function veilPath(path: string, secret: string): string {
  return path.replace(/[^/]+/g, (segment) => veilSegment(segment, secret));
}
