/**
 * The treatment is harmful when the whole interval of (treatment − control) lies above the least harm
 * that matters, for any one measure.
 *
 * False alarms. Each interval is wrong upwards with probability α / 2 at most, ever. There are four
 * measures, so α = 1% spends 2% on the whole run. A long good run would drown a harm that starts late,
 * so each spell of the run is also judged alone, the j-th at α / (j (j + 1)). Those sum to α, which
 * makes 4% in all, before the allowance for harm that does not matter lowers it further.
 *
 * One scraper that is always refused makes its group's interval so wide that no harm could be shown.
 * So errors and refusals are also judged without each group's worst cohort, at α / 4, which adds 0.5%.
 */
import {
  GUARDRAIL_DEFAULTS,
  MEASURES,
  shareRatio,
  type Guardrails,
  type Measure,
  type MeasureName,
  type Verdict,
} from '@spillway/contracts';
import { estimate, trimmedShare } from './estimates';
import { difference, type Interval } from './intervals';
import type { Tally } from './tally';

const ALPHA = 0.01;
/** Where many calls fail anyway, a rise by less than this part of them does not matter. */
const TOLERATED_ERROR_RISE = 0.25;
const TOLERATED_MS = 5;

function tolerated(name: MeasureName, control: number, own: Guardrails = {}): number {
  const limit = (field: 'errors' | 'refusals' | 'latency'): number =>
    shareRatio(own[field] ?? GUARDRAIL_DEFAULTS[field]);
  if (name === 'refusals') return limit('refusals');
  if (name === 'errors') return Math.max(limit('errors'), TOLERATED_ERROR_RISE * control);
  return Math.max(TOLERATED_MS, limit('latency') * control);
}

function findingOf({ low, high }: Interval, allowed: number): Measure['finding'] {
  if (low > allowed) return 'harmful';
  if (high < 0) return 'better';
  if (high <= allowed) return 'no-harm';
  return low === -Infinity && high === Infinity ? 'not-enough-data' : 'undecided';
}

function shown(interval: Interval | undefined): Measure['control'] {
  const finite = (end: number): number | null => (Number.isFinite(end) ? end : null);
  return interval ? { ...interval, low: finite(interval.low), high: finite(interval.high) } : null;
}

function isHarmfulTrimmed(
  tally: Tally,
  name: MeasureName,
  allowed: number,
  alpha: number,
): boolean {
  if (name !== 'errors' && name !== 'refusals') return false;
  const treatment = trimmedShare(tally.treatment, name, alpha / 4);
  if (!treatment || treatment.low <= allowed) return false;
  const control = trimmedShare(tally.control, name, alpha / 4);
  return control !== undefined && difference(treatment, control).low > allowed;
}

/** `spell` counts from 1. Without it, `tally` is the whole run. */
export function measure(tally: Tally, guardrails?: Guardrails, spell?: number): Measure[] {
  const alpha = spell ? ALPHA / (spell * (spell + 1)) : ALPHA;
  const [controls, treatments] = [estimate(tally.control, alpha), estimate(tally.treatment, alpha)];
  return MEASURES.map((name) => {
    const [control, treatment] = [controls[name], treatments[name]];
    const gap = control && treatment && difference(treatment, control);
    const allowed = tolerated(name, control?.value ?? 0, guardrails);
    const finding = gap ? findingOf(gap, allowed) : 'not-enough-data';
    const isHidden =
      finding === 'undecided' &&
      gap!.value > allowed &&
      isHarmfulTrimmed(tally, name, allowed, alpha);
    return {
      name,
      control: shown(control),
      treatment: shown(treatment),
      difference: shown(gap),
      tolerated: allowed,
      finding: isHidden ? 'harmful' : finding,
    };
  });
}

/** Measures that have no figures, as when a service only uses `check`, stand in the way of none. */
export function verdictOf(measures: readonly Measure[]): Verdict {
  const findings = measures
    .filter(({ control, treatment }) => control ?? treatment)
    .map(({ finding }) => finding);
  if (findings.includes('harmful')) return 'harmful';
  if (findings.every((finding) => finding === 'not-enough-data')) return 'not-enough-data';
  if (findings.includes('undecided') || findings.includes('not-enough-data')) return 'undecided';
  return findings.includes('better') ? 'better' : 'no-harm';
}
