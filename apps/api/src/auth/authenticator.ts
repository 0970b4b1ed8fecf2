import type { IncomingMessage } from 'node:http';
import { fastifyCookie } from '@fastify/cookie';
import { Injectable, ServiceUnavailableException, UnauthorizedException } from '@nestjs/common';
import { isDatabaseOutage } from '../database/outage';
import { DATABASE_DOWN } from '../http/problem';
import { Settings } from '../settings/settings';
import { KnownCredentials } from './known-credentials';
import { checkOrigin } from './origin';
import { EVERYTHING, type Principal } from './principal';
import { hashSecret } from './secrets';

export const SESSION_COOKIE = 'spillway_session';

export function bearerOf(authorization = ''): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1];
}

@Injectable()
export class Authenticator {
  private readonly admin?: Principal;

  constructor(
    private readonly credentials: KnownCredentials,
    private readonly settings: Settings,
  ) {
    if (!settings.adminToken) return;
    const id = hashSecret(settings.adminToken);
    this.admin = { id, name: 'SPILLWAY_ADMIN_TOKEN', role: 'admin', ...EVERYTHING };
  }

  /** Who sent an HTTP request or a WebSocket upgrade. Throws a 401, 403 or 503 `HttpException`. */
  async authenticate(request: IncomingMessage): Promise<Principal> {
    const bearer = bearerOf(request.headers.authorization);
    const secret = bearer ?? fastifyCookie.parse(request.headers.cookie ?? '')[SESSION_COOKIE];
    if (!secret) {
      throw new UnauthorizedException('Sign in, or send a token as "Authorization: Bearer …".');
    }
    if (!bearer) checkOrigin(request, this.settings.publicUrl);
    const writes = request.method !== 'GET' && request.method !== 'HEAD';
    const principal = await this.find(hashSecret(secret), writes);
    if (principal) return principal;
    throw new UnauthorizedException(
      bearer ? 'This token is unknown or revoked.' : 'Your session has ended. Sign in again.',
    );
  }

  /** The holder of the secret with this hash. With `verify`, a known one is looked up again. */
  async find(hash: string, verify: boolean): Promise<Principal | undefined> {
    // Hashes are what is compared, so the time taken tells nothing of a secret.
    if (hash === this.admin?.id) return this.admin;
    return await this.credentials.find(hash, verify).catch((error: unknown) => {
      throw isDatabaseOutage(error) ? new ServiceUnavailableException(DATABASE_DOWN) : error;
    });
  }

  /**
   * Calls `listener` once, when the credential is revoked or expires or its role changes, on
   * whichever replica. Gives the function that stops listening.
   */
  onRevoked(principal: Principal, listener: () => void): () => void {
    return principal.id === this.admin?.id ? () => {} : this.credentials.watch(principal, listener);
  }
}
