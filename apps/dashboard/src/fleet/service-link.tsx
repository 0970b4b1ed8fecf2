import { Anchor } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useEnvironment } from '../shell/scope';

/** To a service of the current environment, or to one of its tabs. */
export function ServiceLink({ service, tab }: { service: string; tab?: 'sla' }): ReactNode {
  const params = { environment: useEnvironment(), service };
  const to = `/env/$environment/services/$service${tab ? (`/${tab}` as const) : ''}` as const;
  return (
    <Anchor
      size="sm"
      fw={600}
      title={service}
      renderRoot={(root) => <Link {...root} to={to} params={params} />}
    >
      {service}
    </Anchor>
  );
}
