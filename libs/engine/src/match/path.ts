import { unescape } from 'node:querystring';

const NORMAL = /^(?:\/[^/%?#\\A-Z\u0080-\uffff]+)+$/;
const ORIGIN = /^[a-z][a-z0-9+.-]*:\/\/[^/?#]*/i;

function decodeSegment(segment: string): string {
  // An encoded slash stays inside its segment, as it does for a router.
  return unescape(segment).replaceAll('/', '%2f').toLowerCase();
}

/**
 * The one spelling of a request target. Routers differ in what they forgive, so this forgives all of
 * it: an absolute URL, a query, letter case, percent-encoding, and repeated or trailing slashes.
 */
export function normalizePath(target: string): string {
  if (NORMAL.test(target)) return target;
  const [path = ''] = target.replace(ORIGIN, '').split(/[?#]/, 1);
  return `/${path.split(/[/\\]/).filter(Boolean).map(decodeSegment).join('/')}`;
}

export function segmentsOf(normalPath: string): string[] {
  return normalPath === '/' ? [] : normalPath.slice(1).split('/');
}
