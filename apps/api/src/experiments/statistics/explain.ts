import { COMPARISON_NEEDS } from '@spillway/contracts';
import type { Measure, MeasureName, Verdict } from '@spillway/contracts';

const LABELS: Record<MeasureName, string> = {
  errors: 'errors',
  refusals: 'refusals',
  p50: 'P50',
  p99: 'P99',
};

const figures = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const lists = new Intl.ListFormat('en-GB');

const having = (measures: readonly Measure[], ...findings: Verdict[]): Measure[] =>
  measures.filter(({ finding }) => findings.includes(finding));

const named = (measures: readonly Measure[]): string =>
  lists.format(measures.map(({ name }) => LABELS[name]));

function harmOf({ name, control, treatment }: Measure): string {
  const [own, other] = [treatment!.value, control!.value];
  const percent = (share: number): string => `${figures.format(100 * share)}%`;
  if (name === 'errors') return `fails ${percent(own)} of calls against ${percent(other)}`;
  if (name === 'refusals') return `refuses ${percent(own)} of requests against ${percent(other)}`;
  return `has a ${LABELS[name]} of ${figures.format(own)} ms against ${figures.format(other)} ms`;
}

export function explainHarm(measures: readonly Measure[]): string {
  return `The treatment ${lists.format(having(measures, 'harmful').map(harmOf))} in the control.`;
}

/** `lacksUsers`: a group has requests enough, but from too few users. */
export function explain(
  verdict: Verdict,
  measures: readonly Measure[],
  lacksUsers: boolean,
): string {
  switch (verdict) {
    case 'harmful':
      return explainHarm(measures);
    case 'not-enough-data':
      return lacksUsers
        ? 'A group has too few users to tell the treatment’s effect from their own ways. Raise the share, or assign by an attribute with more values.'
        : `Each group needs ${COMPARISON_NEEDS.requests} requests from about ten users, sent while the other group has traffic too.`;
    case 'undecided': {
      const open = having(measures, 'undecided', 'not-enough-data').filter((one) => one.control);
      return `No harm is shown, but there is not enough data yet to rule it out for ${named(open)}.`;
    }
    case 'no-harm':
      return 'Any difference between the groups is too small to matter.';
    case 'better':
      return `The treatment is better in ${named(having(measures, 'better'))}, and does no harm that matters.`;
  }
}
