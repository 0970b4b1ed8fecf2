import { Paper } from '@mantine/core';
import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '../layout/empty-state';
import { Page, type HeadedProps } from '../layout/page';
import { useCan } from '../session/session';

/** A page that only an admin can use. For anyone else its content is not even fetched. */
export function AdminPage({ actions, children, ...heading }: HeadedProps): ReactNode {
  const isAdmin = useCan('admin');
  return (
    <Page {...heading} actions={isAdmin && actions}>
      <Paper withBorder style={{ overflow: 'clip' }}>
        {isAdmin ? (
          children
        ) : (
          <EmptyState icon={Lock} title="Only admins see this page">
            Ask an admin to make the change, or to give you that role.
          </EmptyState>
        )}
      </Paper>
    </Page>
  );
}
