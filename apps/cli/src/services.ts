import { fleetSchema, nameSchema, validateWith } from '@spillway/contracts';
import type { ServiceRef, ServiceSummary } from '@spillway/contracts';
import { z } from 'zod';
import { rest } from './rest';

const argumentsSchema = z.object({ environment: nameSchema, services: z.array(nameSchema) });

export function pathOf({ environment, service }: ServiceRef): string {
  validateWith(argumentsSchema, { environment, services: [service] });
  return `/environments/${environment}/services/${service}`;
}

/** The named services, or else all that the token reaches. A mistyped name must not pass as nothing to do. */
export async function findServices(
  environment: string,
  services: readonly string[],
): Promise<ServiceSummary[]> {
  validateWith(argumentsSchema, { environment, services });
  const fleet = await rest(`/environments/${environment}/services`, fleetSchema);
  const known = new Map(fleet.services.map(({ trend, ...summary }) => [summary.service, summary]));
  if (known.size === 0) throw new Error(`there are no services in the environment ${environment}`);
  return [...new Set(services.length > 0 ? services : known.keys())].sort().map((name) => {
    const found = known.get(name);
    if (!found) throw new Error(`${environment} has no service ${name} that this token reaches`);
    return found;
  });
}
