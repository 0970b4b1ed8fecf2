import { Alert } from '@mantine/core';
import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  error: Error | null | undefined;
  children?: ReactNode;
}

export function ErrorAlert({ error, children }: Props): ReactNode {
  if (!error) return null;
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} style={{ whiteSpace: 'pre-line' }}>
      {error.message}
      {children}
    </Alert>
  );
}
