import { ForbiddenException } from '@nestjs/common';
import type { Role, ServiceRef } from '@spillway/contracts';

/** Null stands for every environment, or every service. */
export interface Scope {
  environment: string | null;
  service: string | null;
}

export interface Principal extends Scope {
  /** Of the credential: the hash of its secret. */
  id: string;
  /** The actor, in the audit log. */
  name: string;
  role: Role;
  /** Set for a signed-in user, and absent for a token. */
  userId?: string;
}

/** The least role that may do something. */
export type Need = Role;

interface Target {
  environment: string;
  service?: string;
}

export const EVERYTHING: Scope = { environment: null, service: null };

const ROLES_THAT_MEET: Record<Need, Role[]> = {
  sdk: ['sdk', 'admin'],
  viewer: ['viewer', 'operator', 'admin'],
  operator: ['operator', 'admin'],
  admin: ['admin'],
};

/** Whether `inner` reaches nothing that `outer` does not. */
export function contains(outer: Scope, inner: Scope): boolean {
  return (
    (outer.environment === null || outer.environment === inner.environment) &&
    (outer.service === null || outer.service === inner.service)
  );
}

/** Whether a scope reaches a service or, without `service`, some of an environment. */
export function covers(scope: Scope, { environment, service }: Target): boolean {
  return contains(scope, { environment, service: service ?? scope.service });
}

/** The rows that a scope reaches, as a Prisma filter. */
export function withinScope({ environment, service }: Scope): Partial<Target> {
  return { environment: environment ?? undefined, service: service ?? undefined };
}

export function describeScope({ environment, service }: Scope): string {
  const services = service === null ? 'every service' : `service ${service}`;
  return `${services} in ${environment === null ? 'every environment' : `environment ${environment}`}`;
}

export function outOfScope(principal: Principal): ForbiddenException {
  return new ForbiddenException(`This token is limited to ${describeScope(principal)}.`);
}

export function authorize(principal: Principal, need: Need, target?: Target): void {
  if (!ROLES_THAT_MEET[need].includes(principal.role)) {
    throw new ForbiddenException(`This needs the ${need} role, and yours is ${principal.role}.`);
  }
  if (target && !covers(principal, target)) throw outOfScope(principal);
}

/** Each of the named services once, provided that the caller may change them all. */
export function servicesToChange(
  principal: Principal,
  environment: string,
  names: readonly string[],
): ServiceRef[] {
  const refs = [...new Set(names)].map((service) => ({ environment, service }));
  for (const ref of refs) authorize(principal, 'operator', ref);
  return refs;
}
