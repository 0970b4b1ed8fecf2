import { ForbiddenException, Injectable, UnauthorizedException } from '@nestjs/common';
import type { ServiceRef } from '@spillway/contracts';
import { LRUCache } from 'lru-cache';
import { Authenticator } from '../auth/authenticator';
import { covers, outOfScope, type Principal } from '../auth/principal';
import { hashSecret } from '../auth/secrets';

/** Who may call the check endpoints. Only tokens may, so a browser's cookie can spend nothing. */
@Injectable()
export class Callers {
  /** A busy proxy with a revoked token must not turn each of its requests into a query. */
  private readonly rejected = new LRUCache<string, Error>({ max: 1_000, ttl: 5_000 });

  constructor(private readonly authenticator: Authenticator) {}

  /** Throws a 401, 403 or 503 `HttpException`. */
  async identify(token: string | undefined): Promise<Principal> {
    if (!token) throw new UnauthorizedException('Send a token as "Authorization: Bearer …".');
    const hash = hashSecret(token);
    const rejection = this.rejected.get(hash);
    if (rejection) throw rejection;
    const principal = await this.authenticator.find(hash, false);
    if (!principal) {
      const error = new UnauthorizedException('This token is unknown or revoked.');
      this.rejected.set(hash, error);
      throw error;
    }
    // A check spends what other callers could have had, and a viewer changes nothing.
    if (principal.role !== 'viewer') return principal;
    throw new ForbiddenException('This needs the sdk role, and yours is viewer.');
  }
}

export function requireScope(principal: Principal, ref: ServiceRef): void {
  if (!covers(principal, ref)) throw outOfScope(principal);
}
