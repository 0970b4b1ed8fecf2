import { BURN_ALERTS, planSla, SLA_TERMS, slaTerms } from '@spillway/contracts';
import type { Sla, SlaStanding, SlaTemplate, SlaTerms } from '@spillway/contracts';
import { formatCount, NO_FIGURE } from '../format/figures';
import { span } from '../rules/describe-rule';

export type Term = keyof SlaTerms;

export const TERM_LABELS: Record<Term, string> = {
  p99: 'P99 target',
  availability: 'Availability target',
  burstMultiple: 'Burst multiple',
  faultTolerance: 'Fault tolerance',
  onBreach: 'On a breach',
  breachFor: 'Breached after',
};

export const STATES = {
  missed: { label: 'Missed', color: 'red' },
  'at-risk': { label: 'At risk', color: 'orange' },
  met: { label: 'Met', color: 'teal' },
  'no-data': { label: 'No data', color: 'gray' },
} satisfies Record<SlaStanding['state'], object>;

export function describeTerm(term: Term, value: SlaTerms[Term]): string {
  if (term === 'burstMultiple') return `${value}×`;
  if (term !== 'onBreach') return String(value);
  return value === 'alert' ? 'alert only' : `alert and ${String(value).replace('-', ' ')}`;
}

export function describeTerms({ p99, availability, burstMultiple }: SlaTerms): string {
  return `P99 ≤ ${p99} · ${availability} available · ${burstMultiple}× bursts`;
}

export function describeDeclaration({ template, templateVersion, dailyQps, peakQps }: Sla): string {
  const version = templateVersion ? `, version ${templateVersion}` : '';
  const [daily, peak] = [dailyQps, peakQps].map((qps) => qps.toLocaleString('en'));
  return `Template ${template}${version}, for ${daily} calls a second daily and ${peak} at peak.`;
}

export function describeAlerts({ p99, breachFor }: SlaTerms): string[] {
  return [
    `When P99 is above ${span(p99)} for ${span(breachFor)}.`,
    ...BURN_ALERTS.map(
      ({ above, long, short }) =>
        `When the error budget burns at more than ${above}× over both ${span(long)} and ${span(short)}.`,
    ),
  ];
}

/** What moving to `next` changes for one service. Its overrides keep their terms as they are. */
export function describeMove(sla: Sla, now: SlaTemplate, next: Pick<SlaTemplate, 'terms'>): string {
  const [before, after] = [slaTerms(sla, now)!, slaTerms(sla, next)!];
  const terms = SLA_TERMS.filter((term) => before[term] !== after[term]).map(
    (term) =>
      `${TERM_LABELS[term]} ${describeTerm(term, before[term])} → ${describeTerm(term, after[term])}`,
  );
  const old = planSla(sla, before).rules;
  const limits = planSla(sla, after).rules.flatMap((rule, index) => {
    const was = old[index]!;
    if (!('limit' in rule && 'limit' in was) || rule.limit === was.limit) return [];
    return `${rule.name} ${was.limit.toLocaleString('en')} → ${rule.limit.toLocaleString('en')}`;
  });
  return [...terms, ...limits].join(' · ') || 'Its terms and rules stay as they are.';
}

/** Rounded down, so that a missed target never reads as met. */
export function formatPercent(share: number | null, digits = 3): string {
  if (share === null) return NO_FIGURE;
  return `${Math.floor(share * 100 * 10 ** digits + 1e-6) / 10 ** digits}%`;
}

export const formatBurn = (rate: number | null): string =>
  rate === null ? NO_FIGURE : `${formatCount(rate)}×`;

export function formatBudget(left: number | null): string {
  return left !== null && left < 0 ? 'Overspent' : formatPercent(left, 0);
}
