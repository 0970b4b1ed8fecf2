import { durationMs } from '@spillway/contracts';
import type { Call } from '../pipeline/call';
import type { LimitGate } from './limit-gate';

/** When a call joined the queue for its group's part of a rule. */
const joined = new WeakMap<Call, { rule: string; atMs: number }>();

/** A divided limit has a queue for the group's part and one for the total. They share `maxWait`. */
export function waitAllowanceMs(gate: LimitGate, call: Call, maxWait: string): number {
  const nowMs = gate.host.clock.now();
  const earlier = joined.get(call);
  if (gate.group) joined.set(call, { rule: gate.name, atMs: nowMs });
  const waitedMs = !gate.group && earlier?.rule === gate.name ? nowMs - earlier.atMs : 0;
  return Math.max(0, durationMs(maxWait) - waitedMs);
}
