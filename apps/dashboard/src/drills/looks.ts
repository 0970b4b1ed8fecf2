import { STEADY_WINDOW, type Drill, type SteadyState } from '@spillway/contracts';
import { CircleCheck, CircleDashed, EyeOff, OctagonX, Square, Zap } from 'lucide-react';
import type { ComponentProps } from 'react';
import type { LookBadge } from '../experiments/badges';
import { NO_FIGURE } from '../format/figures';
import { formatSpan } from '../format/time';

export const DRILL_COLOR = 'pink';

type Look = ComponentProps<typeof LookBadge>;

export function lookOf({ end, breach, injected, state }: Drill): Look {
  if (!end) return { label: 'Running', color: DRILL_COLOR, icon: Zap };
  if (breach) return { label: 'Condition broke', color: 'red', icon: OctagonX };
  if (end.how === 'unwatched') return { label: 'Abandoned', color: 'yellow', icon: EyeOff };
  if (end.how === 'stopped') return { label: 'Stopped', color: 'gray', icon: Square };
  if (injected === 0 && state === 'finished') {
    return { label: 'Nothing injected', color: 'gray', icon: CircleDashed };
  }
  return { label: 'Condition held', color: 'teal', icon: CircleCheck };
}

export function recoveryOf({ state, recoveryMs }: Drill): string {
  if (recoveryMs !== null) return recoveryMs === 0 ? 'At once' : formatSpan(recoveryMs);
  return { running: NO_FIGURE, recovering: 'Watching…', finished: 'Not seen' }[state];
}

export function describeSteady(steady: SteadyState): string {
  const terms = [
    steady.p99 && `P99 at most ${steady.p99}`,
    steady.errorRate && `an error rate of at most ${steady.errorRate}`,
    steady.availability && `availability of at least ${steady.availability}`,
  ].filter((term) => term !== undefined);
  const kept = new Intl.ListFormat('en').format(terms);
  return `${steady.resource ?? 'The service'} must keep ${kept}, over each ${steady.window ?? STEADY_WINDOW}.`;
}
