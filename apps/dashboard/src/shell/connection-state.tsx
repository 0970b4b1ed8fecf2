import { Badge, Text, Tooltip } from '@mantine/core';
import { useParams } from '@tanstack/react-router';
import { Radio, RefreshCw, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatSpan } from '../format/time';
import { useNow } from '../live/clock';
import { useWatch } from '../live/watch';
import { useEnvironment } from './scope';

const STALE_MS = 5_000;

const STATES = {
  Connecting: { color: 'gray', icon: RefreshCw, hint: 'Waiting for the first figures.' },
  Live: { color: 'teal', icon: Radio, hint: 'Figures arrive each second.' },
  Reconnecting: {
    color: 'yellow',
    icon: RefreshCw,
    hint: 'The live connection is down. Figures are fetched every 2 s instead.',
  },
  Offline: {
    color: 'red',
    icon: WifiOff,
    hint: 'The control plane does not answer, so these figures are old. Services keep enforcing their last rules.',
  },
};

/** Holds the watch socket, and shows its state and the age of the figures on screen. */
export function ConnectionState(): ReactNode {
  const service = useParams({ strict: false, select: (params) => params.service });
  const { dropped, updatedAtMs } = useWatch(useEnvironment(), service);
  const ageMs = useNow() - updatedAtMs;

  let state: keyof typeof STATES = dropped ? 'Reconnecting' : 'Live';
  if (updatedAtMs === 0) state = 'Connecting';
  else if (ageMs > STALE_MS) state = 'Offline';
  const { color, icon: Icon, hint } = STATES[state];

  return (
    <Tooltip label={hint} multiline maw={280}>
      <Badge
        className="figure"
        data-connection={state}
        size="lg"
        fz="xs"
        px="xs"
        color={color}
        variant={state === 'Offline' ? 'filled' : 'light'}
        leftSection={<Icon size={14} />}
        tabIndex={0}
      >
        <span role="status" aria-label="Connection">
          {state}
        </span>
        {updatedAtMs > 0 && (
          <Text span inherit fw={450} visibleFrom={state === 'Offline' ? undefined : 'sm'}>
            {` · ${formatSpan(Math.max(ageMs, 1_000))} old`}
          </Text>
        )}
      </Badge>
    </Tooltip>
  );
}
