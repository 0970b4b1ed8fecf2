import { Button, NativeSelect, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ShadowSwitch } from '@spillway/contracts';
import { Ghost } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import { ReasonInput } from '../degradation/terms';
import { EXPIRIES } from '../dialogs/expiries';
import { Dialog } from '../layout/dialog';
import { Form } from '../layout/form';
import { refreshWatched } from '../live/watch';
import { useCan } from '../session/session';
import { useEnvironment } from '../shell/scope';
import { SHADOW_COLOR } from './color';
import { shadowPath } from './switch';

/** Puts a service in shadow or, without one, the whole environment. */
export function ShadowButton({ service }: { service?: string }): ReactNode {
  const environment = useEnvironment();
  const [opened, dialog] = useDisclosure();
  if (!useCan('operator')) return null;
  const subject = service ?? `all of ${environment}`;
  return (
    <>
      <Button variant="default" leftSection={<Ghost size={16} />} onClick={dialog.open}>
        {service ? 'Put in shadow…' : 'Put all in shadow…'}
      </Button>
      {opened && (
        <Dialog
          onClose={dialog.close}
          title={service ? `Shadow ${service} in ${environment}` : `Shadow ${subject}`}
        >
          <Form
            submitLabel={`Put ${subject} in shadow`}
            color={SHADOW_COLOR}
            onSubmit={async ({ reason = '', expiry = '' }) => {
              const body: ShadowSwitch = { reason, for: expiry };
              await call(shadowPath(environment, service), { method: 'PUT', body });
              await refreshWatched();
              dialog.close();
            }}
          >
            <Text size="sm">
              Limits, breakers and degradation levels stop refusing, and count what they would have
              refused{service ? '' : ', in every service and in any that appears meanwhile'}.
              Nothing then guards against overload. Access rules, and breakers that someone holds
              open, still refuse.
            </Text>
            <ReasonInput />
            <NativeSelect name="expiry" label="Ends" data={EXPIRIES} defaultValue="15m" />
          </Form>
        </Dialog>
      )}
    </>
  );
}
