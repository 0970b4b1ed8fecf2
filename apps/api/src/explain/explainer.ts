import { Injectable, NotFoundException } from '@nestjs/common';
import { RULE_DEFAULTS, trialIn } from '@spillway/contracts';
import type { ExplainRequest, Explanation, ServiceRef } from '@spillway/contracts';
import { explain, type FleetState } from '@spillway/engine';
import { Keys } from '../counters/keys';
import { Presence } from '../metrics/presence/presence';
import { within } from '../metrics/within';
import { Snapshots } from '../snapshots/snapshots';

const STORE_DEADLINE_MS = 2_000;

/** Gives the engine's explanation the rules in force, the shared counters and the fleet's breakers. */
@Injectable()
export class Explainer {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly keys: Keys,
    private readonly presence: Presence,
  ) {}

  async explain(ref: ServiceRef, request: ExplainRequest): Promise<Explanation> {
    const { policy, ...snapshot } = await this.snapshots.get(ref);
    if (!policy && !trialIn(snapshot.live)) {
      throw new NotFoundException(`No policy is saved for ${ref.service} in ${ref.environment}.`);
    }
    return explain({ ...snapshot, policy: policy ?? {} }, request, Date.now(), this.fleetOf(ref));
  }

  private fleetOf(ref: ServiceRef): FleetState {
    return {
      remaining: async (rule, counter, key, { limit, perMs, capacity }) => {
        const algorithm =
          rule.kind === 'rate' ? (rule.algorithm ?? RULE_DEFAULTS.algorithm) : rule.kind;
        const status = this.keys.peek(ref, { counter, key, algorithm, limit, perMs, capacity });
        return (await within(STORE_DEADLINE_MS, status, undefined))?.remaining;
      },
      tripped: ({ name }, resource) => {
        const members = this.presence.members(ref);
        const tripped = members.filter(({ breakers }) =>
          breakers.some((b) => b.rule === name && b.resource === resource && b.state !== 'closed'),
        );
        return { tripped: tripped.length, instances: members.length };
      },
    };
  }
}
