import { posix } from 'node:path';
import { unescape } from 'node:querystring';

const NORMAL = /^(?:\/(?!\.)[^/%?#\\A-Z\u0080-\uffff]+)+$/;
const ORIGIN = /^[a-z][a-z0-9+.-]*:\/\/[^/?#]*/i;

/** True for a path that has only the one spelling and the one meaning. */
export function isPlainPath(target: string): boolean {
  return NORMAL.test(target);
}

function decodeSegment(segment: string): string {
  // An encoded slash stays inside its segment, as it does for a router.
  return unescape(segment).replaceAll('/', '%2f').toLowerCase();
}

/**
 * The one spelling of a request target. Routers differ in what they forgive, so this forgives all of
 * it: an absolute URL, a query, letter case, percent-encoding, and repeated or trailing slashes.
 */
export function normalizePath(target: string): string {
  if (isPlainPath(target)) return target;
  const [path = ''] = target.replace(ORIGIN, '').split(/[?#]/, 1);
  return `/${path.split('/').filter(Boolean).map(decodeSegment).join('/')}`;
}

/**
 * What a file server makes of a normal path. It resolves dot segments, and takes an encoded slash or
 * a backslash for a slash, where a router hands all of these to a handler as they are.
 */
export function resolvedPath(normalPath: string): string {
  return posix.resolve(normalPath.replace(/%2f|\\/g, '/'));
}

export function segmentsOf(normalPath: string): string[] {
  return normalPath === '/' ? [] : normalPath.slice(1).split('/');
}
