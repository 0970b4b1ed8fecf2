import type { ServiceRef } from '@spillway/contracts';

/**
 * The name under which `Presence` knows the engines that decide for a service inside the replicas.
 * No service can have it, so they are never counted among the service's instances.
 */
export function endpointsOf({ environment, service }: ServiceRef): ServiceRef {
  return { environment, service: `${service}#endpoints` };
}
