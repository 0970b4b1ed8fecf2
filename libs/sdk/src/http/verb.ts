import { METHODS } from 'node:http';

const KNOWN_METHODS = new Set(METHODS);

/** The method in a resource's name. Over HTTP/2 or through a proxy, a client can make up any number. */
export function verbOf(method: string): string {
  if (method === 'GET' || method === 'HEAD') return 'GET';
  return KNOWN_METHODS.has(method) ? method : 'OTHER';
}
