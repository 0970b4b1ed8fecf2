import { Badge } from '@mantine/core';
import { CircleDashed, Lock, TestTubeDiagonal, Zap, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatSpan } from '../format/time';
import { useServerNow } from '../live/clock';
import type { BreakerState, Tile } from './tiles';

export const STATE_LOOKS = {
  open: { label: 'Open', color: 'red', icon: ZapOff },
  'half-open': { label: 'Half-open', color: 'yellow', icon: TestTubeDiagonal },
  closed: { label: 'Closed', color: 'teal', icon: Zap },
};
const IDLE = { label: 'No calls yet', color: 'gray', icon: CircleDashed };

/** `state` is what instances report. A hold shows as one only once they obey it. */
export function StateBadge({ state, held }: { state?: BreakerState; held?: boolean }): ReactNode {
  const { label, color, icon } = state ? STATE_LOOKS[state] : IDLE;
  const Icon = held ? Lock : icon;
  return (
    <Badge
      color={color}
      variant={state === 'open' ? 'filled' : 'light'}
      h={22}
      flex="none"
      leftSection={<Icon size={12} />}
    >
      {held ? `Held ${state}` : label}
    </Badge>
  );
}

export function NextProbe({ state, held, nextProbeAtMs }: Tile['instances'][number]): ReactNode {
  const nowMs = useServerNow(500);
  if (held || state === 'closed') return null;
  if (state === 'half-open') return 'probing';
  if (nextProbeAtMs === undefined || nextProbeAtMs <= nowMs) return 'next call probes';
  return `probe in ${formatSpan(Math.max(1_000, nextProbeAtMs - nowMs))}`;
}
