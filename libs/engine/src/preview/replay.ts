import { durationMs, LIMITS, RULE_DEFAULTS, type RateRule } from '@spillway/contracts';
import type { Clock } from '../clock';
import type { SharedCounters } from '../counter';
import type { Revocable } from '../decision';
import { Engine } from '../engine';
import { ManualClock } from '../manual-clock';
import { append } from '../match/match-index';
import { refusal } from '../pipeline/decisions';
import { seededRandom } from '../trace/sampling';
import type { Pace } from './pace';
import type { Hit } from './select';

/** Past this many requests, one decision is made for several. */
const MAX_DECISIONS = 300_000;
/** A decision for several requests is true to them only if it takes little of a full counter. */
const FINE_SHARE = 0.1;
/** Further instances share the leases of these. */
const MAX_LEASING_INSTANCES = 100;
/** Enough turns of the microtask queue for an exchange with a store in memory. */
const EXCHANGE_TICKS = 12;
const REFUSED_LATER = refusal('another rule', 'rate');

/** Makes a counter whose keys are `INSTANCE KEY`. The instances lease from one store on `clock`. */
export type LeasedFleet = (clock: Clock, instances: number) => SharedCounters;

export interface Stage {
  leasedFleet?: LeasedFleet;
  rule: RateRule;
  fromMs: number;
  toMs: number;
  stepMs: number;
  instances: number;
  pace: Pace;
}

export interface Manner {
  /** A run's requests come at random within it, rather than evenly. */
  scattered?: boolean;
  /** Requests that a later rule refused keep their units, as if that rule were gone. */
  alone?: boolean;
}

export interface Tally {
  matched: number;
  refused: number;
}

export class Outcome implements Tally {
  matched = 0;
  refused = 0;
  /** Requests whose decisions were too coarse to trust. */
  coarse = 0;
  /** The most units that one counter was asked for within the rule's window, overrides aside. */
  peak = 0;
  readonly steps = new Map<number, Tally>();
  readonly keys = new Map<string, Tally>();

  add(key: string, step: number, count: number, refused: boolean): void {
    if (!this.keys.has(key)) this.keys.set(key, { matched: 0, refused: 0 });
    if (!this.steps.has(step)) this.steps.set(step, { matched: 0, refused: 0 });
    for (const tally of [this, this.keys.get(key)!, this.steps.get(step)!]) {
      tally.matched += count;
      if (refused) tally.refused += count;
    }
  }
}

/** The units that one counter was asked for in the latest window. */
class Demand {
  private readonly asked: number[] = [];
  private oldest = 0;
  private units = 0;

  add(atMs: number, units: number, perMs: number): number {
    const { asked } = this;
    asked.push(atMs, units);
    for (; asked[this.oldest]! <= atMs - perMs; this.oldest += 2) {
      this.units -= asked[this.oldest + 1]!;
    }
    return (this.units += units);
  }
}

/** Matching is done, so this rule only counts. One queue stands for those of all instances. */
function countingRule({ rule, instances }: Stage): RateRule {
  const { name, kind, algorithm, limit, per, queue } = rule;
  const size = Math.min(LIMITS.queueSize, (queue?.size ?? RULE_DEFAULTS.queueSize) * instances);
  return { name, kind, algorithm, limit, per, by: ['counter'], queue: queue && { ...queue, size } };
}

/** A busy bucket's leases lose units when demand falls, which after a spike comes to several points. */
export function leasesMatter(rule: RateRule): boolean {
  const bucket = (rule.algorithm ?? RULE_DEFAULTS.algorithm) === 'token-bucket';
  return bucket && rule.scope === 'cluster' && !rule.exact;
}

/** Numbers stand for names, which may hold any character and be of any length. */
function numbering(): (name: string) => number {
  const numbers = new Map<string, number>();
  return (name) => numbers.get(name) ?? numbers.set(name, numbers.size).size - 1;
}

async function exchanged(): Promise<void> {
  for (let tick = 0; tick < EXCHANGE_TICKS; tick++) await null;
}

/** Sends the hits through an engine of their own, in order and on their own time. */
export async function replay(stage: Stage, hits: Hit[], manner: Manner = {}): Promise<Outcome> {
  const { rule, fromMs, toMs, stepMs, pace } = stage;
  const each = Math.ceil(hits.reduce((sum, { count }) => sum + count, 0) / MAX_DECISIONS);
  const piecesOf = ({ count }: Hit): number => Math.max(1, Math.round(count / each));
  const random = seededRandom();
  // A map for each second, because one for all would pause for long each time that it grew.
  const seconds = new Map<number, Map<number, Hit[]>>();
  for (const hit of hits) {
    if (pace.due()) await pace.pause();
    const pieces = piecesOf(hit);
    for (let piece = 0; piece < pieces; piece++) {
      const inner = piece > 0 && piece < pieces - 1;
      const along = manner.scattered && inner ? random() : piece / Math.max(1, pieces - 1);
      const atMs = Math.max(0, Math.round(hit.fromMs + along * (hit.toMs - hit.fromMs) - fromMs));
      const second = Math.floor(atMs / 1_000);
      if (!seconds.has(second)) seconds.set(second, new Map());
      append(seconds.get(second)!, atMs, hit);
    }
  }

  const clock = new ManualClock(fromMs);
  const leasing = Math.min(stage.instances, MAX_LEASING_INSTANCES);
  // A queue asks the store between arrivals, when a replay does not wait for answers.
  const shared =
    leasesMatter(rule) && !rule.queue ? stage.leasedFleet?.(clock, leasing) : undefined;
  const [instanceNumber, keyNumber] = [numbering(), numbering()];
  const nameOf = ({ instance, counter }: Hit): string =>
    shared ? `${instanceNumber(instance) % leasing} ${keyNumber(counter)}` : counter;
  const engine = new Engine({ clock, shared, sharesAll: true });
  engine.apply({ policy: { rules: [countingRule(stage)] } });
  const outcome = new Outcome();
  const demands = new Map<string, Demand>();
  const perMs = durationMs(rule.per);
  const send = (hit: Hit, atMs: number): void => {
    const { key, counter, quota, priority, elsewhere } = hit;
    const count = hit.count / piecesOf(hit);
    const step = Math.floor(Math.min(atMs, toMs - fromMs - 1) / stepMs);
    if (elsewhere === 'earlier') return outcome.add(key ?? '', step, count, false);
    if (key === undefined) return outcome.add('', step, count, true);
    const cost = hit.cost * count;
    const room = rule.algorithm === 'leaky-bucket' ? 0 : quota.capacity * FINE_SHARE;
    if (count > 1 && cost > room && quota.limit > 0) outcome.coarse += count;
    if (!demands.has(counter)) demands.set(counter, new Demand());
    const demand = demands.get(counter)!.add(atMs, cost, perMs);
    if (!hit.overridden) outcome.peak = Math.max(outcome.peak, demand);
    const decided = (call: Revocable): void => {
      outcome.add(key, step, count, !call.decision.allowed);
      if (elsewhere === 'later' && !manner.alone) call.revoke(REFUSED_LATER);
    };
    const call = engine.checkProxied('replay', { counter: nameOf(hit), priority }, { cost, quota });
    if (call instanceof Promise) void call.then(decided);
    else decided(call);
  };

  for (const second of [...seconds.keys()].sort((a, b) => a - b)) {
    for (const [atMs, arriving] of [...seconds.get(second)!].sort((a, b) => a[0] - b[0])) {
      clock.advance(atMs - clock.now());
      for (const hit of arriving) {
        if (pace.due()) await pace.pause();
        send(hit, atMs);
      }
      if (shared) await exchanged();
    }
  }
  clock.advance(rule.queue ? durationMs(rule.queue.maxWait) : 0);
  await pace.pause();
  engine.close();
  return outcome;
}
