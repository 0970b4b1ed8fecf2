import type { ServiceSummary } from '@spillway/contracts';
import type { Problem } from '../service/problems';

/** A halt needs someone to look: it stands until the experiment is rolled back or resumed. */
export function haltProblems({ live }: Pick<ServiceSummary, 'live'>): Problem[] {
  return live.flatMap<Problem>(({ id, reason, patch: { experiment } }) =>
    experiment?.state === 'halted'
      ? {
          key: id,
          kind: 'halted',
          title: `Experiment halted: ${experiment.name}`,
          detail: reason,
          target: 'experiments',
        }
      : [],
  );
}
