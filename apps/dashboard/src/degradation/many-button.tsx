import { Button } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { TrendingDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCan } from '../session/session';
import { ManyDialog } from './many-dialog';

export function DegradeManyButton(): ReactNode {
  const [opened, dialog] = useDisclosure();
  if (!useCan('operator')) return null;
  return (
    <>
      <Button variant="default" leftSection={<TrendingDown size={16} />} onClick={dialog.open}>
        Degrade or recover…
      </Button>
      {opened && <ManyDialog firstLevel={1} onClose={dialog.close} />}
    </>
  );
}
