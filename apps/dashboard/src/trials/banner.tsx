import { Flex } from '@mantine/core';
import type { SaveResult } from '@spillway/contracts';
import { Timer } from 'lucide-react';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { formatCountdown } from '../format/countdown';
import { BannerRow } from '../layout/banner-row';
import { Banner } from '../layout/banners';
import { ActionButton } from '../live/action-button';
import { useServerNow } from '../live/clock';
import { useStanding, type Standing } from '../live/standing';
import { useEnvironment } from '../shell/scope';
import { TRIAL_COLOR } from './color';

function Row({ id, service, owner, reason, patch, expiresAtMs }: Standing): ReactNode {
  const environment = useEnvironment();
  const nowMs = useServerNow();
  const path = servicePath({ environment, service });
  const confirm = async (): Promise<string> => {
    const { revision } = await call<SaveResult>(`${path}/trials/${id}/confirm`, { method: 'POST' });
    return `The change to ${service} is saved as revision ${revision}.`;
  };
  const revert = async (): Promise<string> => {
    await call(`${path}/live/${id}`, { method: 'DELETE' });
    return `${service} is back on its saved policy.`;
  };
  return (
    <BannerRow
      icon={Timer}
      title={`${service} has a change on trial`}
      link={{ to: '/env/$environment/services/$service/rules', params: { environment, service } }}
      actions={
        <Flex gap={6} direction={{ base: 'column', xs: 'row' }}>
          <ActionButton
            variant="white"
            color={TRIAL_COLOR}
            label={`Confirm the change to ${service}`}
            run={confirm}
          >
            Confirm
          </ActionButton>
          <ActionButton
            variant="outline"
            color="white"
            label={`Revert the change to ${service}`}
            run={revert}
          >
            Revert
          </ActionButton>
        </Flex>
      }
    >
      {patch.trial?.summary}, by {owner}
      {reason && `: “${reason}”`}. Reverts in{' '}
      <b role="timer" style={{ fontVariantNumeric: 'tabular-nums' }}>
        {formatCountdown(expiresAtMs! - nowMs)}
      </b>{' '}
      unless it is confirmed.
    </BannerRow>
  );
}

export function TrialBanner(): ReactNode {
  const trials = useStanding('trial');
  if (trials.length === 0) return null;
  return (
    <Banner label="Changes on trial" color={TRIAL_COLOR}>
      {trials.map((trial) => (
        <Row key={trial.id} {...trial} />
      ))}
    </Banner>
  );
}
