import { servicePath } from '../api/client';

/** Without a service, the switch of the whole environment. */
export function shadowPath(environment: string, service?: string): string {
  if (service) return `${servicePath({ environment, service })}/shadow`;
  return `/environments/${encodeURIComponent(environment)}/shadow`;
}
