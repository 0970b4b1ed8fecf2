import { checkTemplate, slaSchema, slaTerms, type Policy, type Sla } from '@spillway/contracts';
import { z } from 'zod';
import { unlessUnchanged } from './read-degradation';
import { readItem } from './read-item';

const anySlaSchema = z.object({ template: z.string() });

/** A pushed SLA brings its terms along, whatever its template. */
export const readSla = unlessUnchanged<Sla>((raw, previous, skipped) => {
  const read = readItem(slaSchema, raw, ['sla'], anySlaSchema);
  if ('novelty' in read) {
    skipped.push({ rule: '(sla)', reason: read.novelty });
    return previous && { ...previous };
  }
  if (!slaTerms(read.item)) throw new Error('sla: its terms are missing');
  return read.item;
});

/** The application's own policy has no server to supply a template. */
export function checkLocalSla(policy: Policy): void {
  if (policy.sla && !slaTerms(policy.sla)) checkTemplate(policy);
}
