import { LIMITS } from '@spillway/contracts';
import type { Call } from '../pipeline/call';

/** Whom a rule without keys would have refused: the resource, and the client where there is one. */
export function shadowKey(call: Call): string {
  const ip = call.direction === 'inbound' ? call.get('ip') : undefined;
  const key = ip ? `${call.plan.name} from ${ip}` : call.plan.name;
  return key.slice(0, LIMITS.resourceNameLength);
}
