import { Button, Group, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { TrendingDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { BannerRow } from '../layout/banner-row';
import { Banner } from '../layout/banners';
import { useStanding } from '../live/standing';
import { useCan } from '../session/session';
import { useEnvironment } from '../shell/scope';
import { activeIn, DEGRADED_COLOR, presetAt, type Active } from './active';
import { DegradedElsewhere } from './elsewhere';
import { ManyDialog } from './many-dialog';
import { useFleetPresets } from './queries';
import { RecoverButton } from './recover-button';
import { Story } from './story';

type Degraded = Active & { service: string };

const BUTTON = { variant: 'white', color: DEGRADED_COLOR, size: 'xs' };

function Bar({ rows, onRecoverMany }: { rows: Degraded[]; onRecoverMany: () => void }): ReactNode {
  const environment = useEnvironment();
  const canAct = useCan('operator');
  const automated = rows.some(({ automatic }) => automatic);
  const { data = [] } = useFleetPresets(environment, automated);
  const presets = new Map(data.map((one) => [one.service, one.presets]));
  return (
    <Banner label="Degraded services" color={DEGRADED_COLOR}>
      {rows.length > 1 && (
        <Group justify="space-between" wrap="nowrap">
          <Text size="sm" fw={650}>
            {rows.length} services degraded in {environment}
          </Text>
          {canAct && (
            <Button {...BUTTON} variant="outline" color="white" flex="none" onClick={onRecoverMany}>
              Recover many…
            </Button>
          )}
        </Group>
      )}
      {rows.map(({ service, ...active }) => (
        <BannerRow
          key={service}
          icon={TrendingDown}
          title={`${service} is degraded to level ${active.level} (${active.preset})`}
          link={{
            to: '/env/$environment/services/$service/degradation',
            params: { environment, service },
          }}
          actions={<RecoverButton environment={environment} service={service} {...BUTTON} />}
        >
          <Story active={active} preset={presetAt(presets.get(service), active.level)} />
        </BannerRow>
      ))}
    </Banner>
  );
}

/** What is degraded in this environment, with the newest on top. */
export function DegradationBanner(): ReactNode {
  const [recovering, dialog] = useDisclosure();
  const rows = useStanding('degradation').map((state) => ({
    ...activeIn([state])!,
    service: state.service,
  }));
  return (
    <>
      {rows.length > 0 && <Bar rows={rows} onRecoverMany={dialog.open} />}
      <DegradedElsewhere />
      {recovering && <ManyDialog firstLevel={0} onClose={dialog.close} />}
    </>
  );
}
