import { serviceId, type ServiceRef } from '../names';

/** Where the API keeps a copy of a service's snapshot, as JSON, for SDKs that are given Redis. */
export function snapshotKey(service: ServiceRef): string {
  return `spillway:snapshot:${serviceId(service)}`;
}

/** Carries the new hash each time the copy under `snapshotKey` changes. */
export function snapshotChannel(service: ServiceRef): string {
  return `spillway:pushed:${serviceId(service)}`;
}
