import { Ghost } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import { formatSpan } from '../format/time';
import { Ago } from '../layout/ago';
import { BannerRow } from '../layout/banner-row';
import { Banner } from '../layout/banners';
import { ActionButton } from '../live/action-button';
import { useServerNow } from '../live/clock';
import { useStanding, type Standing } from '../live/standing';
import { useEnvironment } from '../shell/scope';
import { SHADOW_COLOR } from './color';
import { shadowPath } from './switch';

const isWhole = ({ patch }: Standing): boolean => patch.shadow?.scope === 'environment';

function Row({ state }: { state: Standing }): ReactNode {
  const environment = useEnvironment();
  const nowMs = useServerNow();
  const service = isWhole(state) ? undefined : state.service;
  const end = async (): Promise<string> => {
    await call(shadowPath(environment, service), { method: 'DELETE' });
    return `Ended the shadow of ${service ?? environment}.`;
  };
  return (
    <BannerRow
      icon={Ghost}
      title={`${service ?? `All of ${environment}`} is in shadow`}
      link={
        service
          ? { to: '/env/$environment/services/$service/rules', params: { environment, service } }
          : { to: '/env/$environment', params: { environment } }
      }
      actions={
        <ActionButton
          variant="white"
          color={SHADOW_COLOR}
          label={`End the shadow of ${service ?? environment}`}
          run={end}
        >
          End
        </ActionButton>
      }
    >
      Limits and breakers refuse nothing. Set by {state.owner} <Ago atMs={state.sinceMs} />: “
      {state.reason}”. Ends by itself in {formatSpan(state.expiresAtMs! - nowMs)}.
    </BannerRow>
  );
}

export function ShadowBanner(): ReactNode {
  const states = useStanding('shadow');
  // Every service carries a copy of its environment's switch.
  const rows = [...states.filter(isWhole).slice(0, 1), ...states.filter((one) => !isWhole(one))];
  if (rows.length === 0) return null;
  return (
    <Banner label="In shadow" color={SHADOW_COLOR}>
      {rows.map((state) => (
        <Row key={state.id} state={state} />
      ))}
    </Banner>
  );
}
