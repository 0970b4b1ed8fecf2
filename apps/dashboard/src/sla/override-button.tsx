import { Button } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { useService } from '../shell/scope';

/** A generated rule is changed where it is declared. */
export function OverrideButton({ name }: { name: string }): ReactNode {
  const params = useService();
  return (
    <Button
      variant="default"
      size="xs"
      flex="none"
      aria-label={`Override ${name}`}
      leftSection={<Pencil size={13} />}
      renderRoot={(root) => (
        <Link
          {...root}
          to="/env/$environment/services/$service/sla"
          params={params}
          search={{ change: 'edit' }}
        />
      )}
    >
      Override
    </Button>
  );
}
