import { Badge } from '@mantine/core';
import type { ExperimentStatus, Verdict } from '@spillway/contracts';
import {
  CircleCheck,
  CircleDashed,
  Hourglass,
  OctagonX,
  Pause,
  Play,
  ThumbsUp,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';

interface Look {
  label: string;
  color: string;
  icon: LucideIcon;
}

export const VERDICTS: Record<Verdict, Look> = {
  'not-enough-data': { label: 'Not enough data yet', color: 'gray', icon: Hourglass },
  undecided: { label: 'No harm so far', color: 'blue', icon: CircleDashed },
  'no-harm': { label: 'No harm', color: 'teal', icon: CircleCheck },
  better: { label: 'Better', color: 'teal', icon: ThumbsUp },
  harmful: { label: 'Harmful', color: 'red', icon: TriangleAlert },
};

export const STATES: Record<ExperimentStatus['state'], Look> = {
  running: { label: 'Running', color: 'indigo', icon: Play },
  paused: { label: 'Paused', color: 'yellow', icon: Pause },
  halted: { label: 'Halted', color: 'red', icon: OctagonX },
};

export function LookBadge({ label, color, icon: Icon }: Look): ReactNode {
  return (
    <Badge
      component="span"
      variant="light"
      tt="none"
      flex="none"
      color={color}
      leftSection={<Icon size={12} />}
    >
      {label}
    </Badge>
  );
}
