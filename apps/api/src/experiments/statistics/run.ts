import { COMPARISON_NEEDS, mergeHistograms } from '@spillway/contracts';
import type { ExperimentStatus, Guardrails, Measure } from '@spillway/contracts';
import { MINUTE_MS, SECOND_MS, SECONDS_KEPT_MS } from '../../metrics/series/time';
import { cohortsSeen } from './estimates';
import { explain, explainHarm } from './explain';
import { measure, verdictOf } from './judge';
import { addStratum, newTally, type Pair, type Sample, type StoredSide, type Tally } from './tally';

export const SPELL_MS = 15 * MINUTE_MS;
/** Requests further apart than this are not compared with each other. */
const LONGEST_STRATUM_MS = MINUTE_MS;

/** What each group reported in one second. A group without requests has no sample. */
export type ReadSecond = (secondMs: number) => Partial<Pair<Sample>>;

export interface Judgement extends Pick<ExperimentStatus, 'verdict' | 'explanation'> {
  /** Of the whole run. */
  measures: Measure[];
}

interface Stored {
  whole?: Pair<StoredSide>;
  latest?: Pair<StoredSide>;
  spell?: number;
}

function merged(samples: readonly Sample[]): Sample {
  if (samples.length === 1) return samples[0]!;
  return {
    cohorts: mergeHistograms(samples.map(({ cohorts }) => cohorts)),
    latency: mergeHistograms(samples.map(({ latency }) => latency)),
  };
}

/** An experiment's comparison from `sinceMs` on: of all of it, and of its latest spell alone. */
export class Run {
  readonly whole: Tally;
  private latest: Tally;
  private spell: number;

  /** `tallies` is what `store` gave when the run had reached `untilMs`. */
  constructor(
    readonly sinceMs: number,
    public untilMs = sinceMs,
    tallies = '{}',
  ) {
    const { whole, latest, spell = 1 } = JSON.parse(tallies) as Stored;
    this.whole = newTally(whole);
    this.latest = newTally(latest);
    this.spell = spell;
  }

  store(): string {
    return JSON.stringify({ whole: this.whole, latest: this.latest, spell: this.spell });
  }

  /**
   * Takes in the seconds before `toMs`, and says whether they added anything. A stratum is one second,
   * or as many as it takes to see both groups. One that is still open is read again the next time.
   */
  advance(toMs: number, read: ReadSecond): boolean {
    this.untilMs = Math.max(this.untilMs, toMs - SECONDS_KEPT_MS);
    let open: Pair<Sample[]> = { control: [], treatment: [] };
    let hasGrown = false;
    for (let secondMs = this.untilMs; secondMs < toMs; secondMs += SECOND_MS) {
      const { control, treatment } = read(secondMs);
      if (control) open.control.push(control);
      if (treatment) open.treatment.push(treatment);
      const seen = Math.sign(open.control.length) + Math.sign(open.treatment.length);
      if (seen === 1 && secondMs + SECOND_MS - this.untilMs < LONGEST_STRATUM_MS) continue;
      if (seen === 2) {
        this.add(secondMs, { control: merged(open.control), treatment: merged(open.treatment) });
        hasGrown = true;
      }
      this.untilMs = secondMs + SECOND_MS;
      open = { control: [], treatment: [] };
    }
    return hasGrown;
  }

  judge(guardrails?: Guardrails): Judgement {
    const measures = measure(this.whole, guardrails);
    const verdict = verdictOf(measures);
    if (verdict !== 'harmful' && this.spell > 1) {
      const lately = measure(this.latest, guardrails, this.spell);
      if (verdictOf(lately) === 'harmful') {
        const explanation = `${explainHarm(lately)} That is within the latest ${SPELL_MS / MINUTE_MS} minutes of the run.`;
        return { measures, verdict: 'harmful', explanation };
      }
    }
    const lacksUsers = Object.values(this.whole).some(
      (side) =>
        side.counts.requests >= COMPARISON_NEEDS.requests &&
        cohortsSeen(side) < COMPARISON_NEEDS.cohorts,
    );
    return { measures, verdict, explanation: explain(verdict, measures, lacksUsers) };
  }

  private add(secondMs: number, stratum: Pair<Sample>): void {
    const spell = Math.floor((secondMs - this.sinceMs) / SPELL_MS) + 1;
    if (spell !== this.spell) this.latest = newTally();
    this.spell = spell;
    addStratum(this.whole, stratum);
    // The first spell is the whole run.
    if (spell > 1) addStratum(this.latest, stratum);
  }
}
