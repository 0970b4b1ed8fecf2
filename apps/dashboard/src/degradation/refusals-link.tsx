import { Button } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { TrendingDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useService } from '../shell/scope';
import { DEGRADED_COLOR } from './active';

/** Stands in for a link to the refusing rule, where a preset is what refuses. */
export function RefusalsLink({ level, resource }: { level: number; resource: string }): ReactNode {
  const params = useService();
  return (
    <Button
      size="compact-xs"
      variant="light"
      color={DEGRADED_COLOR}
      leftSection={<TrendingDown size={12} />}
      aria-label={`Open level ${level}, which is refusing ${resource}`}
      renderRoot={(root) => (
        <Link {...root} to="/env/$environment/services/$service/degradation" params={params} />
      )}
    >
      Level {level}
    </Button>
  );
}
