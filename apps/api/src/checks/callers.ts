import { ForbiddenException, Injectable, UnauthorizedException } from '@nestjs/common';
import type { ServiceRef } from '@spillway/contracts';
import { LRUCache } from 'lru-cache';
import { Authenticator } from '../auth/authenticator';
import { covers, outOfScope, type Principal } from '../auth/principal';
import { hashSecret } from '../auth/secrets';

const ACCEPTED_FOR_MS = 1_000;
const REJECTED_FOR_MS = 5_000;

/** Who may call the check endpoints. Only tokens may, so a browser's cookie can spend nothing. */
@Injectable()
export class Callers {
  /** By token, since hashing one costs more than a decision. A revocation removes it at once. */
  private readonly accepted = new Map<string, Principal>();
  /** By hash. A busy proxy with a revoked token must not turn each of its requests into a query. */
  private readonly rejected = new LRUCache<string, Error>({ max: 1_000, ttl: REJECTED_FOR_MS });

  constructor(private readonly authenticator: Authenticator) {}

  /** Rejects with a 401, 403 or 503 `HttpException`. */
  identify(token = ''): Principal | Promise<Principal> {
    return this.accepted.get(token) ?? this.lookUp(token);
  }

  private async lookUp(token: string): Promise<Principal> {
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
    if (principal.role === 'viewer') {
      throw new ForbiddenException('This needs the sdk role, and yours is viewer.');
    }
    if (!this.accepted.has(token)) this.accept(token, principal);
    return principal;
  }

  private accept(token: string, principal: Principal): void {
    const forget = (): void => {
      clearTimeout(timer);
      unwatch();
      this.accepted.delete(token);
    };
    const timer = setTimeout(forget, ACCEPTED_FOR_MS).unref();
    const unwatch = this.authenticator.onRevoked(principal, forget);
    this.accepted.set(token, principal);
  }
}

export function requireScope(principal: Principal, ref: ServiceRef): void {
  if (!covers(principal, ref)) throw outOfScope(principal);
}
