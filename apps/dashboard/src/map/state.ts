import type { MapEdge, MapNode, Rates, ServiceMap } from '@spillway/contracts';
import { CircleCheck, CircleDashed, CircleX, Gauge, Snail } from 'lucide-react';
import { STATE_LOOKS } from '../breakers/breaker-state';
import { byName, isFailing } from '../fleet/health';

/** Worst first. Each has its words, its icon and its kind of line, so colour is never alone. */
export const STATES = {
  open: { ...STATE_LOOKS.open, label: 'Breaker open', dash: '8 5' },
  'half-open': { ...STATE_LOOKS['half-open'], label: 'Breaker half-open', dash: '8 4 2 4' },
  failing: { label: 'Failing', color: 'red', icon: CircleX, dash: undefined },
  slow: { label: 'Slow', color: 'orange', icon: Snail, dash: undefined },
  near: { label: 'Nearly slow', color: 'yellow', icon: Gauge, dash: undefined },
  healthy: { label: 'Healthy', color: 'teal', icon: CircleCheck, dash: undefined },
  quiet: { label: 'No recent calls', color: 'gray', icon: CircleDashed, dash: '2 4' },
  unmeasured: { label: 'Not measured', color: 'gray', icon: CircleDashed, dash: '2 4' },
};
export type State = keyof typeof STATES;

const ORDER = Object.keys(STATES);
/** Where neither end of a call has an SLA. */
export const USUAL_TARGET_MS = 1_000;
const NEAR_SHARE = 0.8;

export interface Place extends MapNode {
  state: State;
}

export interface Call extends MapEdge {
  key: string;
  state: State;
  /** The P99 past which it is slow. */
  targetMs: number;
}

/** Calls are worst first. */
export interface Judged {
  places: ReadonlyMap<string, Place>;
  calls: readonly Call[];
}

export function isTrouble(state: State): boolean {
  return ORDER.indexOf(state) < ORDER.indexOf('near');
}

function stateOf(rates: Rates | null, targetMs: number): State {
  if (!rates) return 'unmeasured';
  if (isFailing(rates)) return 'failing';
  const p99Ms = rates.p99Ms ?? 0;
  if (p99Ms > targetMs) return 'slow';
  if (p99Ms > targetMs * NEAR_SHARE) return 'near';
  return p99Ms + rates.admittedPerS + rates.refusedPerS + rates.inFlight > 0 ? 'healthy' : 'quiet';
}

/** A call is held to its callee's P99 target, or else its caller's. A dependency is its worst call. */
export function judge({ nodes, edges }: ServiceMap): Judged {
  const targets = new Map(nodes.map(({ id, p99TargetMs }) => [id, p99TargetMs]));
  const calls = edges
    .map((edge): Call => {
      const { from, to, breaker, rates } = edge;
      const targetMs = targets.get(to) ?? targets.get(from) ?? USUAL_TARGET_MS;
      const state = breaker && breaker !== 'closed' ? breaker : stateOf(rates, targetMs);
      return { ...edge, key: `${from} ${to}`, state, targetMs };
    })
    .sort((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state) || byName(a.key, b.key));
  const worstInto = new Map([...calls].reverse().map(({ to, state }) => [to, state]));
  const places = nodes.map((node): Place => {
    const own = stateOf(node.rates, node.p99TargetMs ?? USUAL_TARGET_MS);
    return { ...node, state: node.kind === 'service' ? own : (worstInto.get(node.id) ?? own) };
  });
  return { places: new Map(places.map((place) => [place.id, place])), calls };
}
