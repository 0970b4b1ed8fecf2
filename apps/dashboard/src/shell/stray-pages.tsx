import { Button } from '@mantine/core';
import { Link, Navigate, type ErrorComponentProps } from '@tanstack/react-router';
import { Compass, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '../layout/empty-state';
import { useEnvironment } from './scope';

export function HomePage(): ReactNode {
  return <Navigate to="/env/$environment" params={{ environment: useEnvironment() }} replace />;
}

export function NotFoundPage(): ReactNode {
  const action = (
    <Button component={Link} to="/" variant="default">
      Go to the fleet
    </Button>
  );
  return <EmptyState icon={Compass} title="There is no page at this address" action={action} />;
}

export function CrashPage({ error }: ErrorComponentProps): ReactNode {
  const action = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <EmptyState icon={TriangleAlert} title="This page could not be shown" action={action}>
      {error instanceof Error ? error.message : String(error)}
    </EmptyState>
  );
}
