import { createHash } from 'node:crypto';
import { LIMITS, serviceId, type CounterRequest, type ServiceRef } from '@spillway/contracts';
import { counterName } from '../store';

/**
 * The hash tags that one service's keys are spread over on a Cluster. A script takes keys of one
 * tag, so more tags would reach more nodes and make smaller batches.
 */
const SHARDS = 32;

export function shardOf({ counter, key }: CounterRequest): number {
  let hash = 0x811c9dc5;
  for (const text of [counter, key]) {
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  }
  return (hash >>> 16) % SHARDS;
}

/** Names a service's Redis keys. What a request supplies comes last, after the service's name. */
export class KeyNames {
  private readonly service: string;
  private readonly digests = new Map<string, { request: CounterRequest; digest: string }>();

  constructor(service: ServiceRef) {
    this.service = serviceId(service);
  }

  of(requests: readonly CounterRequest[], shard?: number): string[] {
    const owner = shard === undefined ? this.service : `{${this.service}:${shard}}`;
    let previous: CounterRequest | undefined;
    let prefix = '';
    return requests.map((request) => {
      if (!previous || !sameCounter(previous, request)) {
        prefix = `spillway:count:${owner}:${this.digest(request)}:`;
      }
      previous = request;
      return prefix + request.key;
    });
  }

  private digest(request: CounterRequest): string {
    const known = this.digests.get(request.counter);
    if (known && sameCounter(known.request, request)) return known.digest;
    const digest = createHash('sha256').update(counterName(request)).digest('hex').slice(0, 16);
    if (this.digests.size >= 2 * LIMITS.rules) this.digests.clear();
    this.digests.set(request.counter, { request, digest });
    return digest;
  }
}

function sameCounter(a: CounterRequest, b: CounterRequest): boolean {
  return a.counter === b.counter && a.algorithm === b.algorithm && a.perMs === b.perMs;
}
