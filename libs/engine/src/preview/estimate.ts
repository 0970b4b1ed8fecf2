import { sampledShare, type PreviewDoubt } from '@spillway/contracts';
import { seededRandom } from '../trace/sampling';
import type { Pace } from './pace';
import { leasesMatter, replay, type Outcome, type Stage } from './replay';
import type { Hit, Selection } from './select';

// A sample of keys gives the usual key's fate exactly, and can miss the few keys that send most.
// Runs show those keys, with a blurred timing. So each key is replayed from one of the two, and
// each part says how many requests it may be wrong by.

/** Fewer sampled keys say nothing of the others. */
const ENOUGH_KEYS = 20;
/** A key is heavy when it is met in this many runs, and sends this many times the median key. */
const HEAVY_RUNS = 8;
const HEAVY_TIMES = 10;
/** Noise grows as the root of a run's length, so doubling it shows 1 / 2.5 of its effect. */
const BLUR_FACTOR = 2.5;
const TWO_SIGMA = 2;

export interface Part {
  outcome: Outcome;
  /** The requests that each replayed one stands for. */
  scale: number;
}

export interface Estimate {
  parts: Part[];
  matched: number;
  sample: { keys: number; share: number } | null;
  /** The requests by which the estimate may be off, by cause. */
  errors: Map<PreviewDoubt, number>;
}

async function byKey(hits: Hit[], pace: Pace): Promise<Map<Hit['key'], [number, number]>> {
  const keys = new Map<Hit['key'], [records: number, requests: number]>();
  for (const { key, count } of hits) {
    if (pace.due()) await pace.pause();
    const [records, requests] = keys.get(key) ?? [0, 0];
    keys.set(key, [records + 1, requests + count]);
  }
  return keys;
}

async function only(hits: Hit[], keeps: (hit: Hit) => boolean, pace: Pace): Promise<Hit[]> {
  const kept: Hit[] = [];
  for (const hit of hits) {
    if (pace.due()) await pace.pause();
    if (keeps(hit)) kept.push(hit);
  }
  return kept;
}

/** The runs that a recorder with half the room would have made. */
async function blurred(runs: Hit[], thinned: boolean, pace: Pace): Promise<Hit[]> {
  const random = seededRandom();
  const result: Hit[] = [];
  const open = new Map<string, number>();
  for (const run of runs) {
    if (pace.due()) await pace.pause();
    const index = open.get(run.stream);
    const last = result[index ?? -1];
    if (run.count === 1) result.push(run);
    else if (thinned) {
      if (random() < 0.5) result.push({ ...run, count: 2 * run.count });
    } else if (last && open.delete(run.stream) && Math.abs(run.fromMs - last.toMs) < 1_000) {
      const [fromMs, toMs] = [Math.min(last.fromMs, run.fromMs), Math.max(last.toMs, run.toMs)];
      result[index!] = { ...last, count: last.count + run.count, fromMs, toMs };
    } else open.set(run.stream, result.push(run) - 1);
  }
  return result;
}

const shareOf = ({ refused, matched }: Outcome): number => (matched > 0 ? refused / matched : 0);

/** How many requests the replay of runs may be wrong by: what changes when they are read otherwise. */
async function runsError(
  stage: Stage,
  runs: Hit[],
  thinned: boolean,
  of: Outcome,
): Promise<number> {
  const moved = (other: Outcome): number => Math.abs(shareOf(other) - shareOf(of)) * of.matched;
  const scatter = moved(await replay(stage, runs, { scattered: true }));
  const blur = moved(await replay(stage, await blurred(runs, thinned, stage.pace)));
  let variance = 0;
  for (const { key, count } of thinned ? runs : []) {
    if (stage.pace.due()) await stage.pace.pause();
    if (of.keys.get(key ?? '')!.refused > 0) variance += count * (count - 1);
  }
  return of.coarse + Math.hypot(scatter, BLUR_FACTOR * blur, TWO_SIGMA * Math.sqrt(variance));
}

/** A queue is replayed on an exact counter. This is what leases would change without the queue. */
async function leasesError(stage: Stage, hits: Hit[]): Promise<number> {
  const under = (exact: boolean): Promise<Outcome> =>
    replay({ ...stage, rule: { ...stage.rule, queue: undefined, exact } }, hits);
  return Math.abs((await under(false)).refused - (await under(true)).refused);
}

/** Two standard errors of a ratio from a sample of clusters, each key being one. */
function keysMargin(outcome: Outcome, sampled: number): number {
  const share = shareOf(outcome);
  let squares = 0;
  for (const key of outcome.keys.values()) squares += (key.refused - share * key.matched) ** 2;
  return (TWO_SIGMA * Math.sqrt((1 - sampled) * squares)) / outcome.matched;
}

export async function estimate(stage: Stage, selection: Selection): Promise<Estimate> {
  const { rule, pace } = stage;
  const { runs, ofKeys, level, whole, partial } = selection;
  const matched = runs.reduce((sum, { count }) => sum + count, 0);
  const result: Estimate = { parts: [], matched, sample: null, errors: new Map() };
  const doubt = (cause: PreviewDoubt, requests: number): void =>
    void result.errors.set(cause, (result.errors.get(cause) ?? 0) + requests);
  const play = async (hits: Hit[], standsFor?: number): Promise<Outcome> => {
    const outcome = await replay(stage, hits);
    const scale = (standsFor ?? outcome.matched) / outcome.matched;
    result.parts.push({ outcome, scale });
    if (rule.queue && leasesMatter(rule)) doubt('leases', scale * (await leasesError(stage, hits)));
    // What this rule refuses makes room under later rules, which may then refuse less than they did.
    if (hits.some(({ elsewhere }) => elsewhere === 'later')) {
      const alone = await replay(stage, hits, { alone: true });
      doubt(
        'other-rules',
        scale * Math.min(Math.abs(alone.refused - outcome.refused), outcome.refused),
      );
    }
    return outcome;
  };

  if (whole || !rule.by?.length) {
    const outcome = await play(runs);
    if (!whole) doubt('thin-sample', await runsError(stage, runs, partial, outcome));
    return result;
  }

  const sampled = level === undefined ? [] : [...(await byKey(ofKeys, pace)).values()];
  const sizes = Float64Array.from(sampled, ([, requests]) => requests).sort();
  const enough = sizes.length >= ENOUGH_KEYS;
  const usual = enough ? HEAVY_TIMES * sizes[sizes.length >> 1]! : 0;
  const heavy = new Set<Hit['key']>();
  let rest = matched;
  for (const [key, [records, requests]] of await byKey(runs, pace)) {
    if (records < HEAVY_RUNS || requests < usual) continue;
    heavy.add(key);
    rest -= requests;
  }
  if (heavy.size > 0) {
    const hits = await only(runs, ({ key }) => heavy.has(key), pace);
    const error = await runsError(stage, hits, true, await play(hits));
    doubt(heavy.size <= ENOUGH_KEYS ? 'heavy-keys' : 'thin-sample', error);
  }
  const light = enough ? await only(ofKeys, ({ key }) => !heavy.has(key), pace) : [];
  if (light.length === 0) doubt('thin-sample', rest);
  else if (rest > 0) {
    const outcome = await play(light, rest);
    result.sample = { keys: outcome.keys.size, share: sampledShare(level!) };
    doubt('thin-sample', rest * keysMargin(outcome, result.sample.share));
  }
  return result;
}
