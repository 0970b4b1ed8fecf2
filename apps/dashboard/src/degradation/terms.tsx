import { NativeSelect, TextInput } from '@mantine/core';
import type { Degrade } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { EXPIRIES } from '../dialogs/expiries';
import type { Fields } from '../layout/form';

const CHOICES = [{ value: '', label: 'When someone recovers it' }, ...EXPIRIES];

export function ReasonInput({ inBanner = true }: { inBanner?: boolean }): ReactNode {
  return (
    <TextInput
      name="reason"
      label="Reason"
      description={`${inBanner ? 'Shown in the banner and kept' : 'Kept'} in the audit log`}
      maxLength={500}
      required
      withAsterisk={false}
      data-autofocus
    />
  );
}

/** The inputs for why, and for how long. `readTerms` gives what they hold. */
export function TermsInputs({ expires = true }: { expires?: boolean }): ReactNode {
  return (
    <>
      <ReasonInput inBanner={expires} />
      {expires && <NativeSelect name="expiry" label="Ends" data={CHOICES} />}
    </>
  );
}

export function readTerms({ reason = '', expiry }: Fields): Omit<Degrade, 'preset'> {
  return { reason, for: expiry || undefined };
}
