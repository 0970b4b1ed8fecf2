import { setTimeout as sleep } from 'node:timers/promises';
import type { Policy, Rule } from '@spillway/contracts';
import { median } from '../row';

export const INSTANCES = 1_000;
const POLICY_BYTES = 10_000;
/** The first quarter only warm up. A round that edits every rule takes far longer. */
const ROUNDS = { 'one rule': 40, 'every rule': 8 };
/** Not a divisor of a second, so that saves meet reports and heartbeats as often as in real life. */
const PAUSE_MS = 230;
const ROUND_TIMEOUT_MS = 30_000;

export type Edit = 'one rule' | 'every rule';

/** A policy of 10 KB, which differs from round to round in the limit of one rule or of all. */
export function policyFor(round: number, edit: Edit): Policy {
  const rules: Rule[] = [];
  while (JSON.stringify({ rules }).length < POLICY_BYTES) {
    const index = rules.length;
    rules.push({
      name: `route-${index}`,
      kind: 'rate',
      match: { method: 'POST', path: `/api/things-${index}/:id` },
      by: ['user'],
      limit: 100 + (index === 0 || edit === 'every rule' ? round : 0),
      per: '1s',
      scope: 'instance',
    });
  }
  return { rules };
}

/** Times saves, from just before the PUT until each receiver has called `arrived`. */
export class Rounds {
  private delaysMs: number[] = [];
  private startedAtMs = 0;
  private finish?: () => void;

  constructor(
    private readonly url: string,
    private readonly token: string,
    private readonly edit: Edit,
  ) {}

  readonly arrived = (): void => {
    if (this.delaysMs.push(performance.now() - this.startedAtMs) === INSTANCES) this.finish?.();
  };

  /** The P99 over the receivers, as the median of the rounds. */
  async measure(): Promise<number> {
    const p99sMs: number[] = [];
    for (let round = 0; round < ROUNDS[this.edit]; round++) {
      await sleep(PAUSE_MS);
      p99sMs.push(await this.run(JSON.stringify(policyFor(round, this.edit))));
    }
    return median(p99sMs.slice(p99sMs.length / 4));
  }

  private async run(body: string): Promise<number> {
    const everywhere = new Promise<void>((resolve, reject) => {
      this.finish = resolve;
      setTimeout(() => reject(new Error('A save did not reach everyone')), ROUND_TIMEOUT_MS);
    });
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    this.delaysMs = [];
    this.startedAtMs = performance.now();
    const response = await fetch(this.url, { method: 'PUT', headers, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`The save failed: ${text}`);
    await everywhere;
    return this.delaysMs[Math.ceil(INSTANCES * 0.99) - 1]!;
  }
}
