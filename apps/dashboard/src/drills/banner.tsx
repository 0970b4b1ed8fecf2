import { describeInjection } from '@spillway/contracts';
import { Square, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { call, servicePath } from '../api/client';
import { formatCountdown } from '../format/countdown';
import { BannerRow } from '../layout/banner-row';
import { Banner } from '../layout/banners';
import { ActionButton } from '../live/action-button';
import { useServerNow } from '../live/clock';
import { useStanding, type Standing } from '../live/standing';
import { useEnvironment } from '../shell/scope';
import { DRILL_COLOR } from './looks';

function Row({ id, service, owner, reason, patch, expiresAtMs }: Standing): ReactNode {
  const environment = useEnvironment();
  const nowMs = useServerNow();
  const stop = async (): Promise<string> => {
    await call(`${servicePath({ environment, service })}/drills/${id}/stop`, { method: 'POST' });
    return `The drill on ${service} has stopped.`;
  };
  return (
    <BannerRow
      icon={Zap}
      title={`A drill is running on ${service}`}
      link={{
        to: '/env/$environment/services/$service/drills',
        params: { environment, service },
        search: { drill: id },
      }}
      actions={
        <ActionButton
          variant="white"
          color={DRILL_COLOR}
          leftSection={<Square size={12} />}
          label={`Stop the drill on ${service}`}
          run={stop}
        >
          Stop
        </ActionButton>
      }
    >
      {owner} is injecting {describeInjection(patch.drill!)}: “{reason}”. Ends in{' '}
      <b role="timer" style={{ fontVariantNumeric: 'tabular-nums' }}>
        {formatCountdown(expiresAtMs! - nowMs)}
      </b>
      .
    </BannerRow>
  );
}

export function DrillBanner(): ReactNode {
  const drills = useStanding('drill');
  if (drills.length === 0) return null;
  return (
    <Banner label="Running drills" color={DRILL_COLOR}>
      {drills.map((drill) => (
        <Row key={drill.id} {...drill} />
      ))}
    </Banner>
  );
}
