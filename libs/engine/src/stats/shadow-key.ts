import type { Call } from '../pipeline/call';

const LONGEST_ADDRESS = 64;

/** Whom a rule without keys would have refused: the resource, and the client where there is one. */
export function shadowKey(call: Call): string {
  const ip = call.direction === 'inbound' ? call.get('ip') : undefined;
  return ip ? `${call.plan.name} from ${ip.slice(0, LONGEST_ADDRESS)}` : call.plan.name;
}
