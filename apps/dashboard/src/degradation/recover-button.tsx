import type { ButtonProps } from '@mantine/core';
import type { ServiceRef } from '@spillway/contracts';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { ActionButton } from '../live/action-button';

/** Puts a service back at level 0 with one click. A viewer gets nothing. */
export function RecoverButton(props: ServiceRef & ButtonProps): ReactNode {
  const { environment, service, ...look } = props;
  const recover = async (): Promise<string> => {
    await call(`${servicePath({ environment, service })}/degradation`, { method: 'DELETE' });
    return `${service} is back at level 0.`;
  };
  return (
    <ActionButton
      label={`Recover ${service}`}
      run={recover}
      leftSection={<Undo2 size={14} />}
      {...look}
    >
      Recover
    </ActionButton>
  );
}
