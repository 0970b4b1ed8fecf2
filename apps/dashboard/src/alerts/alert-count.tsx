import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';
import { SEVERITY_COLORS } from './kinds';
import { useAlerts, type Place } from './queries';

/** How many alerts are firing, in the colour of the worst. */
export function AlertCount(place: Place): ReactNode {
  const { data = [] } = useAlerts(place);
  if (!data[0]) return null;
  return (
    <Badge size="sm" color={SEVERITY_COLORS[data[0].severity]}>
      {data.length} firing
    </Badge>
  );
}
