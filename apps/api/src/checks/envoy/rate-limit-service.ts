import { BadRequestException, Injectable } from '@nestjs/common';
import {
  DEFAULT_ENVIRONMENT,
  ENVOY_LIMITS,
  type EnvoyRequest,
  type EnvoyResponse,
} from '@spillway/contracts';
import type { Principal } from '../../auth/principal';
import { requireScope } from '../callers';
import { Deciders } from '../deciders';
import { decideDescriptors } from './descriptors';
import { ENVOY_DOOR } from './envoy-door';

function faultOf({ domain, descriptors }: EnvoyRequest): string | undefined {
  if (domain === '') return 'The domain must not be empty.';
  if (descriptors.length === 0) return 'The list of descriptors must not be empty.';
  if (descriptors.length > ENVOY_LIMITS.descriptors) {
    return `The request is past the limit of ${ENVOY_LIMITS.descriptors} descriptors.`;
  }
  if (descriptors.some(({ entries }) => entries.length > ENVOY_LIMITS.entries)) {
    return `A descriptor is past the limit of ${ENVOY_LIMITS.entries} entries.`;
  }
  return undefined;
}

/** Envoy's rate limit service, whichever way its request came. */
@Injectable()
export class RateLimitService {
  constructor(private readonly deciders: Deciders) {}

  /** The domain is the service, and the token names the environment. */
  async shouldRateLimit(caller: Principal, request: EnvoyRequest): Promise<EnvoyResponse> {
    const fault = faultOf(request);
    if (fault) throw new BadRequestException(fault);
    const ref = { environment: caller.environment ?? DEFAULT_ENVIRONMENT, service: request.domain };
    requireScope(caller, ref);
    const decider = await this.deciders.find(ref, ENVOY_DOOR);
    // As for Envoy's own service, a domain without a configuration ignores a descriptor's limit too.
    if (decider?.snapshot.policy) return decideDescriptors(decider, request);
    return { overallCode: 'OK', statuses: request.descriptors.map(() => ({ code: 'OK' })) };
  }
}
