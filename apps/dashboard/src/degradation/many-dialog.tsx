import { Button, Group, SegmentedControl, Stack, Text } from '@mantine/core';
import type { Degradation, DegradeMany, ServiceSummary } from '@spillway/contracts';
import { TrendingDown } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '../api/client';
import { byName } from '../fleet/health';
import { plural } from '../format/figures';
import { Dialog } from '../layout/dialog';
import { EmptyState } from '../layout/empty-state';
import { Form } from '../layout/form';
import { Loaded } from '../layout/loaded';
import { refreshWatched, useFleet } from '../live/watch';
import { useEnvironment } from '../shell/scope';
import { activeIn, DEGRADED_COLOR, LEVELS } from './active';
import { Applied } from './applied';
import { fleetDegradationPath, useFleetPresets } from './queries';
import { canTake, ServiceChoices, type Candidate } from './service-choices';
import { readTerms, TermsInputs } from './terms';

type Level = DegradeMany['level'];

const CHOICES = [
  { value: '0', label: 'Recover' },
  ...LEVELS.map((level) => ({ value: String(level), label: `Level ${level}` })),
];

function candidatesOf(listed: Degradation[], fleet: readonly ServiceSummary[]): Candidate[] {
  const presets = new Map(listed.map((one) => [one.service, one.presets]));
  return fleet
    .map(({ service, live }) => ({
      service,
      presets: presets.get(service) ?? [],
      active: activeIn(live),
    }))
    .filter(({ presets, active }) => presets.length > 0 || active)
    .sort((a, b) => byName(a.service, b.service));
}

interface ChooseProps {
  candidates: Candidate[];
  firstLevel: Level;
  onDone: (services: string[]) => void;
}

function Choose({ candidates, firstLevel, onDone }: ChooseProps): ReactNode {
  const environment = useEnvironment();
  const [level, setLevel] = useState(firstLevel);
  const [picked, setPicked] = useState<string[]>([]);
  const services = candidates
    .filter((one) => picked.includes(one.service) && canTake(one, level))
    .map(({ service }) => service);
  if (candidates.length === 0) {
    return (
      <EmptyState icon={TrendingDown} title="No service has presets">
        A service’s Degradation tab shows how to add them.
      </EmptyState>
    );
  }
  return (
    <Form
      submitLabel={`${level ? 'Degrade' : 'Recover'} ${plural(services.length, 'service')}`}
      color={level ? DEGRADED_COLOR : undefined}
      onSubmit={async (fields) => {
        if (services.length === 0) throw new Error('Select at least one service.');
        const body: DegradeMany = { services, level, ...readTerms(fields) };
        await call(fleetDegradationPath(environment), { method: 'POST', body });
        await refreshWatched();
        onDone(services);
      }}
    >
      <SegmentedControl
        aria-label="Level"
        data={CHOICES}
        value={String(level)}
        onChange={(value) => setLevel(Number(value) as Level)}
      />
      <Text size="sm" c="dimmed">
        {level > 0 && `Each service gets its highest preset at or below level ${level}. `}
        Either all of them change, or none does.
      </Text>
      <ServiceChoices
        candidates={candidates}
        level={level}
        chosen={services}
        onChange={setPicked}
      />
      <TermsInputs expires={level > 0} />
    </Form>
  );
}

function Results({
  services,
  onClose,
}: {
  services: ServiceSummary[];
  onClose: () => void;
}): ReactNode {
  return (
    <Stack gap="sm">
      {services.map((one) => (
        <Group key={one.service} justify="space-between" gap="xs">
          <Text size="sm">
            <b>{one.service}</b> is at level {activeIn(one.live)?.level ?? 0}
          </Text>
          <Applied {...one} />
        </Group>
      ))}
      <Button autoFocus variant="default" onClick={onClose}>
        Done
      </Button>
    </Stack>
  );
}

/** Degrades or recovers many services of the environment, then follows the change to their instances. */
export function ManyDialog(props: { firstLevel: Level; onClose: () => void }): ReactNode {
  const { firstLevel, onClose } = props;
  const environment = useEnvironment();
  const fleet = useFleet(environment);
  const presets = useFleetPresets(environment);
  const [changed, setChanged] = useState<string[]>();
  return (
    <Dialog onClose={onClose} title={`Degrade or recover services in ${environment}`} size="lg">
      <Loaded query={fleet}>
        {({ services }) =>
          changed ? (
            <Results
              services={services.filter(({ service }) => changed.includes(service))}
              onClose={onClose}
            />
          ) : (
            <Loaded query={presets}>
              {(listed) => (
                <Choose
                  candidates={candidatesOf(listed, services)}
                  firstLevel={firstLevel}
                  onDone={setChanged}
                />
              )}
            </Loaded>
          )
        }
      </Loaded>
    </Dialog>
  );
}
