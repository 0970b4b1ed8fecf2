import {
  createParamDecorator,
  ForbiddenException,
  Injectable,
  SetMetadata,
  type CanActivate,
  type CustomDecorator,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { serviceRefSchema, validateWith, type ServiceRef } from '@spillway/contracts';
import type { FastifyRequest } from 'fastify';
import { Authenticator } from './authenticator';
import { authorize, contains, EVERYTHING, outOfScope } from './principal';
import type { Need, Principal } from './principal';

export const SERVICE_PATH = 'api/v1/environments/:environment/services/:service';

/** A role; or no credential, any credential, or an admin whose credential has no scope. */
type Requirement = Need | 'public' | 'anyone' | 'unscoped-admin';
type GuardedRequest = FastifyRequest<{ Params: Partial<ServiceRef> }> & { principal?: Principal };

const ACCESS = 'spillway:access';
const targetSchema = serviceRefSchema.partial({ service: true });

export const requestOf = (context: ExecutionContext): GuardedRequest =>
  context.switchToHttp().getRequest();

/**
 * Says who may call a route; without it nobody may. The credential's scope is checked against the
 * `:environment` and `:service` of the path. A route that lacks them filters its own answer.
 */
export const Access = (need: Requirement): CustomDecorator => SetMetadata(ACCESS, need);

export const Caller = createParamDecorator((_, context) => requestOf(context).principal);

export function targetOf(context: ExecutionContext): ServiceRef {
  const { environment, service } = requestOf(context).params as ServiceRef;
  return { environment, service };
}

export const Target = createParamDecorator((_, context) => targetOf(context));

@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    // A socket is authenticated once, at its upgrade.
    if (context.getType() === 'ws') return true;
    const need = this.reflector.getAllAndOverride<Requirement | undefined>(ACCESS, [
      context.getHandler(),
      context.getClass(),
    ]);
    if (!need) throw new ForbiddenException('This route does not say who may call it.');
    if (need === 'public') return true;
    const request = requestOf(context);
    const principal = (request.principal = await this.authenticator.authenticate(request.raw));
    if (need === 'anyone') return true;
    const { params } = request;
    const target = 'environment' in params ? validateWith(targetSchema, { ...params }) : undefined;
    authorize(principal, need === 'unscoped-admin' ? 'admin' : need, target);
    if (need === 'unscoped-admin' && !contains(principal, EVERYTHING)) throw outOfScope(principal);
    return true;
  }
}
