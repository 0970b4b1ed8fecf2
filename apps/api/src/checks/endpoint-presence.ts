import type { ServiceRef } from '@spillway/contracts';
import type { Presence } from '../metrics/presence/presence';

const SUFFIX = '#endpoints';

/**
 * The name under which `Presence` knows the engines that decide for a service inside the replicas.
 * No service can have it, so they are never counted among the service's instances.
 */
export function endpointsOf({ environment, service }: ServiceRef): ServiceRef {
  return { environment, service: service + SUFFIX };
}

/** The service itself, from its own name or that of its endpoints. */
export function serviceBehind({ environment, service }: ServiceRef): ServiceRef {
  return { environment, service: service.replace(SUFFIX, '') };
}

/** All that spend from a service's counters, and so divide its limits while Redis is away. */
export function spendersOf(presence: Presence, ref: ServiceRef): number {
  return presence.instanceCount(ref) + presence.instanceCount(endpointsOf(ref));
}
