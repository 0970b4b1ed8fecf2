import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';
import { CONCERNS, type Concern } from './health';

export function ConcernBadge({ kind, title }: Concern): ReactNode {
  const { color, icon: Icon } = CONCERNS[kind];
  return (
    <Badge
      color={color}
      leftSection={<Icon size={12} />}
      title={title}
      h={22}
      mr={6}
      style={{ verticalAlign: 'middle' }}
    >
      {title}
    </Badge>
  );
}
