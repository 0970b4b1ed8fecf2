import { durationMs, type RateRule } from '@spillway/contracts';
import { byLife, sum, within } from '../history';
import { BOUNDED } from '../policy';
import { fullestSpan, fullestWindow, largestExcess, type Batch, type Peak } from './spans';
import { byStoreLife } from './store-lives';
import type { Checker } from './verdict';

/** The worst span of one counter, and the most that the rule allows in it. */
function measure(rule: RateRule, batches: readonly Batch[]): Peak & { bound: number } {
  const limit = Number(rule.limit);
  const perMs = durationMs(rule.per);
  const slackMs = rule.scope === 'cluster' && !rule.exact ? Math.min(250, perMs / 4) : 0;
  switch (rule.algorithm) {
    case 'fixed-window':
      return { ...fullestWindow(batches, perMs), bound: limit };
    case 'sliding-window':
      return { ...fullestSpan(batches, perMs - slackMs), bound: limit };
    default: {
      const ratePerMs = limit / perMs;
      return { ...largestExcess(batches, ratePerMs), bound: rule.burst! + ratePerMs * slackMs };
    }
  }
}

export const checkBounds: Checker = (history, findings) => {
  let [judged, exempt] = [0, 0];
  for (const rule of BOUNDED) {
    const all = history.calls.filter((batch) => batch.rule === rule.name);
    // A rule that refuses in an outage keeps its bound even then.
    const shares = rule.scope === 'cluster' && rule.onStoreFailure !== 'refuse';
    const bound = shares ? all.filter(({ withoutStore }) => !withoutStore) : all;
    const counters = rule.scope === 'cluster' ? byStoreLife(history, bound) : byLife(bound);
    for (const batches of counters) {
      const { amount, bound, atMs } = measure(rule, batches);
      if (amount <= bound + 1e-6) continue;
      findings.breach(
        `${rule.name} reached ${amount.toFixed(1)}, over its bound of ${bound}`,
        atMs,
      );
    }
    const kept = counters.flat();
    const admitted = sum(kept.map((batch) => batch.admitted));
    const refused = sum(
      kept.map((batch) => (batch.withoutStore ? 0 : batch.made - batch.admitted)),
    );
    if (admitted < 50 || refused < 10) {
      findings.lacking.push(`${rule.name} admitted only ${admitted} and refused only ${refused}`);
    }
    judged += admitted;
    exempt += sum(all.map((batch) => batch.admitted)) - admitted;
  }

  let refunds = 0;
  for (const life of byLife(history.tick.filter(({ budget }) => budget))) {
    refunds += life.at(-1)!.budget!.refused;
    const wrong = life.find(({ budget }) => budget!.limit - budget!.remaining > budget!.admitted);
    if (wrong) findings.breach(`${wrong.process} charged a rule for a refused call`, wrong.atMs);
  }

  // The first instance is never killed, so its reports of an outage must have arrived.
  const missed = history.calls.filter(
    (batch) =>
      batch.withoutStore && batch.process === 'instance-0' && batch.rule === 'fleet-bucket',
  );
  for (const shown of history.shown) {
    if (shown.withoutStore === 0 && missed.some(({ atMs }) => within(atMs, shown))) {
      findings.breach('the server shows none of the decisions that were made without the store');
    }
  }

  findings.saw(judged, `admissions within ${BOUNDED.length} bounds`);
  findings.saw(exempt, 'exempt in reported outages', 0);
  findings.saw(refunds, 'refusals that cost nothing', 10);
  if (history.shown.length === 0) findings.lacking.push("the server's view of outages is missing");
};
