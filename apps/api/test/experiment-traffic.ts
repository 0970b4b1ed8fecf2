import * as contracts from '@spillway/contracts';
import { seeded } from '@spillway/quota';
import { Run, type ReadSecond } from '../src/experiments/statistics/run';

// Under Vitest each use of an import calls a getter, and these are used for millions of requests.
const { bucketOf, cohortSlotOf, packHistogram, HISTOGRAM_BUCKETS } = contracts;
const { COHORT_ERRORS, COHORT_REFUSED, COHORT_REQUESTS, COHORT_SLOTS, COHORTS } = contracts;

interface Call {
  second: number;
  treated: boolean;
  user: number;
  heavy: boolean;
  luck: number;
}

export interface Scenario {
  users?: number;
  perS?: number;
  /** Requests on top of `perS`, all from one user, who is in the treatment unless told. */
  heavyPerS?: number;
  heavyIn?: 'control';
  share?: number | ((second: number) => number);
  /** Each a chance. */
  errors?: (call: Call) => number;
  refusals?: (call: Call) => number;
  /** A call takes this long, give or take `spread` of it. */
  ms?: (call: Call) => number;
  spread?: number;
}

const groups = [0, 1].map(() => ({
  cohorts: new Float64Array(COHORTS * COHORT_SLOTS),
  latency: new Float64Array(HISTOGRAM_BUCKETS),
}));

/** Users keep their group and cohort, and some call far more often than others. */
export function simulate(seed: number, scenario: Scenario): ReadSecond {
  const { users = 5_000, perS = 500, heavyPerS = 0, share = 0.05, spread = 0.3 } = scenario;
  const { errors = () => 0.01, refusals = () => 0, ms = () => 40 } = scenario;
  const random = seeded(seed);
  const places = Array.from({ length: users }, random);
  const cohorts = places.map(() => Math.floor(random() * COHORTS));
  const seconds = new Map<number, ReturnType<ReadSecond>>();

  function generate(second: number) {
    const treatedBelow = typeof share === 'number' ? share : share(second);
    for (let i = 0; i < perS + heavyPerS; i++) {
      const heavy = i >= perS;
      const dice = heavy ? 0 : random();
      const user = Math.floor(users * dice * Math.sqrt(dice));
      const call = {
        second,
        user,
        heavy,
        treated: heavy ? !scenario.heavyIn : places[user] < treatedBelow,
        luck: random(),
      };
      const group = groups[Number(call.treated)];
      const first = cohorts[user] * COHORT_SLOTS;
      group.cohorts[first + COHORT_REQUESTS]++;
      if (random() < refusals(call)) {
        group.cohorts[first + COHORT_REFUSED]++;
        continue;
      }
      if (random() < errors(call)) group.cohorts[first + COHORT_ERRORS]++;
      const bucket = bucketOf(ms(call) * (1 + spread * (2 * random() - 1)));
      group.cohorts[first + cohortSlotOf(bucket)]++;
      group.latency[bucket]++;
    }
    const [control, treatment] = groups.map((group) => {
      const sample = {
        cohorts: packHistogram(group.cohorts),
        latency: packHistogram(group.latency),
      };
      group.cohorts.fill(0);
      group.latency.fill(0);
      return sample.cohorts.length > 0 ? sample : undefined;
    });
    return { control, treatment };
  }

  return (secondMs) => {
    if (!seconds.has(secondMs)) seconds.set(secondMs, generate(secondMs / 1_000));
    return seconds.get(secondMs)!;
  };
}

/** The second in which guardrails that check every second halt the run, or Infinity. */
export function haltedAfter(seed: number, seconds: number, scenario: Scenario, guardrails?) {
  const read = simulate(seed, scenario);
  const run = new Run(0);
  for (let second = 1; second <= seconds; second++) {
    run.advance(second * 1_000, read);
    if (run.judge(guardrails).verdict === 'harmful') return second;
  }
  return Infinity;
}

export function haltedShare(runs: number, seconds: number, scenario: Scenario, guardrails?) {
  const ends = Array.from({ length: runs }, (_, i) =>
    haltedAfter(i + 1, seconds, scenario, guardrails),
  );
  return ends.filter(Number.isFinite).length / runs;
}
