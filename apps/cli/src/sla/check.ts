import { nameSchema, slaOverviewSchema, validateWith, type DeclaredSla } from '@spillway/contracts';
import { z } from 'zod';
import { EXIT, ExitError } from '../exit-error';
import { rest } from '../rest';

export interface CheckOptions {
  environment: string;
  json?: boolean;
}

const argumentsSchema = z.object({ environment: nameSchema, services: z.array(nameSchema) });

function describe({ template, sla, standing }: DeclaredSla): string {
  const shadow = sla.mode === 'shadow' ? ', in shadow' : '';
  return `${template.name}, version ${template.version}${shadow}: ${standing.state.replace('-', ' ')}`;
}

/** Fails for each of `services`, or of the whole environment, that has declared no SLA. */
export async function check(
  services: string[],
  { environment, json }: CheckOptions,
): Promise<void> {
  validateWith(argumentsSchema, { environment, services });
  const overview = await rest(`/environments/${environment}/sla`, slaOverviewSchema);
  const found = new Map(overview.declared.map((one) => [one.service, one]));
  const known = new Set([...found.keys(), ...overview.undeclared]);
  // A mistyped environment would otherwise pass every pipeline.
  if (known.size === 0) throw new Error(`${environment} has no services. Check --environment`);
  const names = [...(services.length > 0 ? new Set(services) : known)].sort();
  const undeclared = names.filter((name) => !found.has(name));

  if (json) {
    const declared = names.flatMap((name) => found.get(name) ?? []);
    console.log(JSON.stringify({ environment, declared, undeclared }));
  } else {
    const width = Math.max(...names.map((name) => name.length));
    for (const name of names) {
      const declared = found.get(name);
      const lack = known.has(name) ? 'no SLA' : 'no such service';
      console.log(`${name.padEnd(width)}  ${declared ? describe(declared) : lack}`);
    }
  }
  if (undeclared.length === 0) return;
  throw new ExitError(`no SLA is declared for ${undeclared.join(', ')}`, EXIT.invalid);
}
