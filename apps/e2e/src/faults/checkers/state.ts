import { byLife } from '../history';
import { byStoreLife } from './store-lives';
import type { Checker } from './verdict';

export const checkState: Checker = (history, findings) => {
  let [changes, newLimits, fleetReadings] = [0, 0, 0];
  // An instance that has no rules is the first promise's matter.
  for (const life of byLife(history.tick).filter(([first]) => first!.revision > 0)) {
    changes += new Set(life.map(({ revision }) => revision)).size - 1;
    newLimits += new Set(life.flatMap(({ budget }) => budget?.limit ?? [])).size - 1;
    const lost = {
      'spent units': life.find(({ budget: b }) => b && b.limit - b.remaining < b.admitted),
      'an open breaker': life.find(({ breakerOpen }) => !breakerOpen),
      'a queued call': life.find(({ queued }) => !queued),
    };
    for (const [what, tick] of Object.entries(lost)) {
      if (tick)
        findings.breach(`${tick.process} lost ${what} at revision ${tick.revision}`, tick.atMs);
    }
  }

  for (const admissions of byStoreLife(history, history.spent)) {
    const endsMs = admissions.map(({ toMs }) => toMs).sort((a, b) => a - b);
    let earlier = 0;
    for (const { fromMs, limit, remaining } of admissions.toSorted((a, b) => a.fromMs - b.fromMs)) {
      while (endsMs[earlier]! < fromMs) earlier++;
      fleetReadings++;
      if (limit - remaining > earlier) continue;
      findings.breach(
        `the fleet had spent ${earlier + 1}, and ${limit - remaining} counted`,
        fromMs,
      );
      break;
    }
  }

  findings.saw(changes, 'changes applied over a counter, a breaker and a queue', 5);
  findings.saw(newLimits, 'with a new limit');
  findings.saw(fleetReadings, 'readings of a fleet-wide counter', 20);
};
