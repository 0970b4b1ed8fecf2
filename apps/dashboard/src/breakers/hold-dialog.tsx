import { Checkbox, NativeSelect, Text, TextInput } from '@mantine/core';
import type { BreakerHold, CreateHold } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { EXPIRIES } from '../dialogs/expiries';
import { Dialog } from '../layout/dialog';
import { Form } from '../layout/form';
import { useService } from '../shell/scope';

const ENDS = [...EXPIRIES, { value: '', label: 'When someone releases it' }];

export function HoldDialog({
  hold,
  onClose,
}: {
  hold: BreakerHold;
  onClose: () => void;
}): ReactNode {
  const ref = useService();
  const { rule, resource, state } = hold;
  const target = resource ?? `the resources of ${rule}`;
  return (
    <Dialog onClose={onClose} title={`Hold ${resource ?? rule} ${state}`}>
      <Form
        submitLabel={`Hold ${state}`}
        color={state === 'open' ? 'red' : undefined}
        onSubmit={async ({ reason = '', expiry, wholeRule }) => {
          const body: CreateHold = {
            rule,
            state,
            reason,
            resource: wholeRule ? undefined : resource,
            for: expiry || undefined,
          };
          await call(`${servicePath(ref)}/holds`, { method: 'POST', body });
          onClose();
        }}
      >
        <Text size="sm">
          Every instance of <b>{ref.service}</b> in <b>{ref.environment}</b> will{' '}
          {state === 'open'
            ? `refuse all calls to ${target}, and send no probes.`
            : `let calls to ${target} through, however many fail.`}
        </Text>
        <TextInput
          name="reason"
          label="Reason"
          description="Shown on the breaker and kept in the audit log"
          maxLength={500}
          required
          withAsterisk={false}
          data-autofocus
        />
        <NativeSelect name="expiry" label="Ends" data={ENDS} defaultValue="15m" />
        {resource && (
          <Checkbox name="wholeRule" label={`Hold every resource that ${rule} matches`} />
        )}
      </Form>
    </Dialog>
  );
}
