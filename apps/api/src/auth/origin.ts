import type { IncomingMessage } from 'node:http';
import { ForbiddenException } from '@nestjs/common';

function isOwnOrigin({ headers }: IncomingMessage, publicUrl: string | undefined): boolean {
  const { origin, host, 'sec-fetch-site': site } = headers;
  if (site) return site === 'same-origin' || site === 'none';
  // A browser names the origin of every write and every WebSocket.
  if (origin === undefined || origin === publicUrl) return true;
  if (publicUrl && new URL(publicUrl).host === host) return false;
  return origin === `http://${host}` || origin === `https://${host}`;
}

/** Refuses what another site's page sent. `SameSite` alone lets in other ports and subdomains. */
export function checkOrigin(request: IncomingMessage, publicUrl: string | undefined): void {
  if (isOwnOrigin(request, publicUrl)) return;
  throw new ForbiddenException(
    'This request came from another origin. Behind a proxy, set SPILLWAY_PUBLIC_URL.',
  );
}
