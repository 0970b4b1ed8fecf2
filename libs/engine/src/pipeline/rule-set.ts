import { append, MatchIndex, type Route } from '../match/match-index';
import type { Gate } from './gate';
import { rankOf } from './order';

const FEW = 16;

export function inOrder(gates: readonly Gate[]): Gate[] {
  if (gates.length > FEW) return [...new Set(gates)].sort((a, b) => a.order - b.order);
  // For the few gates of a usual request, inserting is several times quicker than `sort`.
  const sorted: Gate[] = [];
  for (const gate of gates) {
    if (sorted.includes(gate)) continue;
    let place = sorted.length;
    for (; place > 0 && sorted[place - 1]!.order > gate.order; place--)
      sorted[place] = sorted[place - 1]!;
    sorted[place] = gate;
  }
  return sorted;
}

/** The gates that are switched on, arranged so that a request meets only those that could match. */
export class RuleSet {
  readonly index = new MatchIndex<Gate>();
  readonly routes: readonly Route[];
  private readonly byResource = new Map<string, Gate[]>();
  private readonly everywhere: Gate[] = [];

  constructor(gates: readonly Gate[]) {
    const active = gates.filter((gate) => !gate.off).sort((a, b) => rankOf(a) - rankOf(b));
    for (const [order, gate] of active.entries()) {
      gate.order = order;
      if (gate.resources) for (const name of gate.resources) append(this.byResource, name, gate);
      else if (!this.index.add(gate.rule.match ?? {}, gate)) this.everywhere.push(gate);
    }
    this.routes = active.flatMap((gate) => gate.routes);
  }

  /** The gates that every request for `resource` must be tested against. */
  gatesFor(resource: string): readonly Gate[] {
    const named = this.byResource.get(resource);
    return named ? inOrder([...named, ...this.everywhere]) : this.everywhere;
  }
}
