import { randomInt } from 'node:crypto';
import getPort from 'get-port';

/**
 * A free loopback port. It lies below the range that the system hands to outgoing connections, so
 * none of those takes it while its server is stopped.
 */
export function freePort(): Promise<number> {
  const candidates = Array.from({ length: 20 }, () => randomInt(10_100, 32_000));
  return getPort({ host: '127.0.0.1', port: candidates });
}
