import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import type { CounterAnswer, KeySelector, KeyStatus, ServiceRef } from '@spillway/contracts';
import { EPSILON } from '@spillway/engine';
import { Audit } from '../audit/audit';
import { Database } from '../database/database';
import { ServiceStore } from '../services/service-store';
import { Counters } from './counters';
import { keyTargets, type KeyTarget, type KeyTargets } from './key-target';

/** An operator's view of one key of a fleet-wide rule. */
@Injectable()
export class Keys {
  constructor(
    private readonly counters: Counters,
    private readonly services: ServiceStore,
    private readonly database: Database,
    private readonly audit: Audit,
  ) {}

  async lookup(ref: ServiceRef, rule: string, selector: KeySelector): Promise<KeyStatus> {
    return this.run(ref, 'peek', keyTargets(await this.services.read(ref), rule, selector));
  }

  peek(ref: ServiceRef, target: KeyTarget): Promise<KeyStatus> {
    return this.run(ref, 'peek', { taking: undefined, met: [target], others: [] });
  }

  /** The audit entry is written first, and stands only if the store took the reset. */
  async reset(
    ref: ServiceRef,
    rule: string,
    selector: KeySelector,
    actor: string,
  ): Promise<KeyStatus> {
    const targets = keyTargets(await this.services.read(ref), rule, selector);
    const { key } = targets.met[0]!;
    const summary = `Reset ${key ? `key ${JSON.stringify(key)}` : 'the counter'} of ${rule}`;
    return this.database.$transaction(async (tx) => {
      await this.audit.record(tx, { ...ref, actor, action: 'key.reset', summary });
      return this.run(ref, 'reset', targets);
    });
  }

  /** A reset covers both groups, which spend from one whole. The answer is the tightest counter's. */
  private async run(
    ref: ServiceRef,
    op: 'peek' | 'reset',
    { taking, met, others }: KeyTargets,
  ): Promise<KeyStatus> {
    const requests = [...met, ...(op === 'reset' ? others : [])].map((one) => ({ op, ...one }));
    const store = this.counters.storeOf(ref);
    const replies = await store.exchange(requests).catch(() => [null]);
    if (replies.includes(null)) {
      throw new ServiceUnavailableException('The counter store does not answer.');
    }
    const statuses = met.map((target, index) => statusOf(target, replies[index]!));
    return { ...statuses.sort((a, b) => a.remaining - b.remaining)[0]!, ...taking };
  }
}

function statusOf(target: KeyTarget, { granted: spent, waitMs }: CounterAnswer): KeyStatus {
  const { key, algorithm, limit, perMs } = target;
  // A leaky bucket has no burst: it has one turn at hand, or none.
  const capacity = algorithm === 'leaky-bucket' ? Math.min(1, limit) : target.capacity;
  const remaining = Math.max(0, Math.floor(capacity - spent + EPSILON));
  const drains = algorithm.endsWith('bucket') && spent > EPSILON && limit > 0;
  const resetMs = drains ? ((remaining + 1 - capacity + spent) * perMs) / limit : waitMs;
  return { key, capacity, remaining, resetMs: Math.ceil(resetMs) };
}
