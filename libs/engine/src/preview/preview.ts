import { durationMs, formatDuration, PREVIEW_MAX_MARGIN } from '@spillway/contracts';
import type { Preview, PreviewDoubt, PreviewEstimate, RateRule, Rule } from '@spillway/contracts';
import { rankOf } from '../pipeline/order';
import { attributesOf } from '../trace/attributes';
import { coverageOf, unknown, type Recorded } from './coverage';
import { estimate, type Part } from './estimate';
import type { Pace } from './pace';
import type { LeasedFleet, Stage } from './replay';
import { select, type Elsewhere } from './select';
import { hiddenPattern, veiledRule } from './veiled-rule';

const MAX_POINTS = 90;
const TOP_KEYS = 5;
const HEADROOM = 1.25;

const WHY: Partial<Record<PreviewDoubt, string>> = {
  'thin-sample': 'The recorded sample is too thin for this limit',
  'heavy-keys': 'A few keys send much of the traffic, and the sample does not hold their timing',
  'other-rules': 'Other rules refuse much of this traffic, and would refuse less beside this one',
  leases: 'Leases lose units after a spike, which cannot be replayed together with a queue',
};

export interface PreviewSubject {
  rule: RateRule;
  /** The rules in force, with the one that `rule` replaces, if any. */
  rules: readonly Rule[];
  replaces: string;
  keySecret: string;
  /** Without it, a fleet-wide counter is replayed as if it were exact. */
  leasedFleet?: LeasedFleet;
}

function placesOf({ rule, rules, replaces }: PreviewSubject): (refuser: string) => Elsewhere {
  const rank = (each: Rule): number => rankOf({ stage: each.kind, rule: each });
  const places = new Map<string, Elsewhere>();
  let passed = false;
  for (const other of rules) {
    const before = rank(other) < rank(rule) || (rank(other) === rank(rule) && !passed);
    if (other.name === replaces) passed = true;
    else if ((other.mode ?? 'enforce') === 'enforce')
      places.set(other.name, before ? 'earlier' : 'later');
  }
  return (refuser) => places.get(refuser);
}

/** Upwards, to two significant digits. */
function roundUp(value: number): number {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(value)) - 1);
  return Math.ceil(value / unit) * unit;
}

function pointsOf(stage: Stage, parts: Part[], reports: Recorded[]): PreviewEstimate['points'] {
  const { fromMs, stepMs } = stage;
  const seconds = new Map<number, number>();
  for (const secondMs of new Set(reports.map((report) => report.secondMs))) {
    const step = Math.floor((secondMs - fromMs) / stepMs);
    seconds.set(step, (seconds.get(step) ?? 0) + 1);
  }
  return [...seconds]
    .sort(([a], [b]) => a - b)
    .map(([step, length]) => {
      const rate = (field: 'matched' | 'refused'): number =>
        parts.reduce((sum, p) => sum + p.scale * (p.outcome.steps.get(step)?.[field] ?? 0), 0) /
        length;
      const refused = rate('refused');
      return { atMs: fromMs + step * stepMs, admitted: rate('matched') - refused, refused };
    });
}

function topKeysOf(rule: RateRule, parts: Part[]): PreviewEstimate['topKeys'] {
  const top: PreviewEstimate['topKeys'] = [];
  if (!rule.by?.length) return top;
  for (const { outcome } of parts) {
    for (const [key, { refused }] of outcome.keys) {
      if (refused <= (top[TOP_KEYS - 1]?.refused ?? 0)) continue;
      // A recorded hash starts with the mark of a made-up key, and so was given a second one.
      top.push({ key: key.replace(/^~(?=~hash:)/, ''), refused: Math.round(refused) });
      top.sort((a, b) => b.refused - a.refused).splice(TOP_KEYS);
    }
  }
  return top;
}

/** What a rate rule would have refused of recorded traffic, had it been new at the start of it. */
export async function previewRule(
  subject: PreviewSubject,
  recorded: readonly Recorded[],
  pace: Pace,
): Promise<Preview> {
  const { rule } = subject;
  const hidden = hiddenPattern(rule);
  if (hidden) {
    return unknown(
      'not-recorded',
      `"${hidden}" is recorded as a hash, which no pattern can match.`,
    );
  }
  const coverage = coverageOf(recorded, attributesOf(rule));
  if ('outcome' in coverage) return coverage;
  const { fromMs, toMs, requests, missedShare, reports } = coverage;
  const veiled = veiledRule(rule, subject.keySecret);
  const selection = await select(veiled, reports, placesOf(subject), pace);
  const instances = new Set(reports.flatMap((each) => (each.segment ? each.instance : []))).size;
  const basis = { fromMs, toMs, instances, requests, records: selection.records };
  if (selection.runs.length + selection.ofKeys.length === 0) return { outcome: 'no-match', basis };
  if (durationMs(rule.per) > toMs - fromMs) {
    const length = formatDuration(toMs - fromMs);
    return unknown(
      'short-trace',
      `The window of ${rule.per} is longer than the ${length} recorded.`,
    );
  }

  const stepMs = 1_000 * Math.ceil((toMs - fromMs) / 1_000 / MAX_POINTS);
  const stage = { rule, fromMs, toMs, stepMs, instances, pace, leasedFleet: subject.leasedFleet };
  const { parts, matched, sample, errors } = await estimate(stage, selection);
  errors.set('thin-sample', (errors.get('thin-sample') ?? 0) + missedShare * matched);
  const margin = matched > 0 ? Math.hypot(...errors.values()) / matched : 1;
  if (margin > PREVIEW_MAX_MARGIN) {
    const [doubt] = [...errors].sort((a, b) => b[1] - a[1])[0]!;
    const points = Math.min(100, Math.ceil(100 * margin));
    return unknown(doubt, `${WHY[doubt]}: an estimate could be off by ${points} points.`);
  }
  const refused = parts.reduce((sum, { outcome, scale }) => sum + scale * outcome.refused, 0);
  const peak = Math.ceil(Math.max(...parts.map(({ outcome }) => outcome.peak)));
  return {
    outcome: 'estimate',
    basis,
    sample,
    matched,
    refused: Math.round(refused),
    refusedShare: refused / matched,
    margin,
    stepMs,
    points: pointsOf(stage, parts, reports),
    topKeys: topKeysOf(rule, parts),
    suggestion: { peak, limit: roundUp(Math.max(1, peak * HEADROOM)) },
  };
}
