import type { Preset } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { Ago } from '../layout/ago';
import { useServerNow } from '../live/clock';
import type { Active } from './active';
import { describeEnd } from './describe';

/** Who or what degraded a service, when and why, and what will end it. */
export function Story({ active, preset }: { active: Active; preset?: Preset }): ReactNode {
  const { automatic, owner, reason, sinceMs } = active;
  return (
    <>
      {automatic ? 'Set by a trigger' : `Set by ${owner}`} <Ago atMs={sinceMs} />: “{reason}”.{' '}
      {describeEnd(active, useServerNow(), preset)}
    </>
  );
}
