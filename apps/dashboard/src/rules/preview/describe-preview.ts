import type { Preview, PreviewEstimate } from '@spillway/contracts';
import { plural } from '../../format/figures';
import { formatSpan } from '../../format/time';

/** Never rounds some to none, or most to all. */
function percent(share: number): string {
  if (share > 0 && share < 0.01) return 'under 1%';
  return share < 1 && share > 0.99 ? 'over 99%' : `${Math.round(share * 100)}%`;
}

export function headlineOf(preview: Preview): string {
  if (preview.outcome === 'unknown') return `No estimate. ${preview.why}`;
  const { fromMs, toMs, records, requests } = preview.basis;
  const span = `the last ${formatSpan(toMs - fromMs)}`;
  if (preview.outcome === 'no-match') {
    const what = records < requests ? 'none of the sampled requests' : 'no request';
    return `This rule matched ${what} in ${span}. Check its conditions.`;
  }
  const share = preview.refusedShare === 0 ? 'nothing' : percent(preview.refusedShare);
  return `This would have refused ${share} in ${span}.`;
}

export function basisOf({ basis, sample, matched, refused, margin }: PreviewEstimate): string {
  const from = plural(basis.instances, 'instance');
  const count = `${refused.toLocaleString('en')} of ${plural(matched, 'matching request')}`;
  if (basis.records >= basis.requests) return `${count}. Every request of ${from} was replayed.`;
  const keys = sample ? `, with all those of ${plural(sample.keys, 'key')}` : '';
  const points = Math.max(1, Math.ceil(margin * 100));
  return (
    `About ${count}, give or take ${plural(points, 'point')}. It rests on ` +
    `${basis.records.toLocaleString('en')} of ${plural(basis.requests, 'request')} from ${from}${keys}.`
  );
}
