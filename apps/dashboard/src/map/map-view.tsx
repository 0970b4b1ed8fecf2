import { Button, Group, Select, Text } from '@mantine/core';
import { Crosshair } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { byName } from '../fleet/health';
import { ServiceLink } from '../fleet/service-link';
import { plural } from '../format/figures';
import { FilterInput } from '../layout/filter-input';
import { Section } from '../layout/section';
import { useSearchParam } from '../shell/search-param';
import { CallsTable } from './calls-table';
import { Drawing } from './drawing';
import { fitsWhole, neighbourhood, touching } from './select';
import { isTrouble, type Call, type Judged } from './state';

/** The calls to draw around `focus`. While it stays the same, so do they. */
function useNeighbourhood(calls: readonly Call[], focus: string | undefined): readonly Call[] {
  const [drawn, setDrawn] = useState({ focus, keys: new Set<string>() });
  if (focus === undefined) return calls;
  const kept = drawn.focus === focus ? drawn.keys : new Set<string>();
  const near = neighbourhood(calls, focus, kept);
  if (near.some(({ key }) => !kept.has(key))) {
    setDrawn({ focus, keys: new Set(near.map(({ key }) => key)) });
  }
  return near;
}

/** Needs at least one call. */
export function MapView({ places, calls }: Judged): ReactNode {
  const [chosen, choose] = useSearchParam('focus');
  // Chosen once, so that the map does not chase whatever is worst at the moment.
  const [worst] = useState(calls[0]!.from);
  const whole = fitsWhole(calls);
  const focus = chosen ?? (whole ? undefined : worst);
  const drawn = useNeighbourhood(calls, focus);
  const listed = chosen ? touching(calls, chosen) : calls;
  const hidden = focus ? touching(calls, focus).length - drawn.length : 0;
  const focused = focus ? places.get(focus) : undefined;
  const troubled = listed.filter(({ state }) => isTrouble(state)).length;
  const options = [...places.values()]
    .map(({ id, name }) => ({ value: id, label: name }))
    .sort((a, b) => byName(a.label, b.label));

  const actions = (
    <>
      {chosen && (
        <Button size="xs" variant="default" onClick={() => choose(null)}>
          Show all calls
        </Button>
      )}
      <Select
        size="xs"
        w={200}
        aria-label="Focus on"
        placeholder="Focus on"
        leftSection={<Crosshair size={14} />}
        searchable
        limit={50}
        nothingFoundMessage="No such service"
        data={options}
        value={chosen ?? null}
        onChange={choose}
      />
    </>
  );
  return (
    <>
      <Section
        title={focus ? `Around ${focused?.name ?? focus}` : 'Who calls what'}
        description="Boxes are services, and pills are what else they call. Arrows give calls a second and P99."
        actions={actions}
      >
        {drawn.length > 0 ? (
          <Drawing
            places={places}
            calls={drawn}
            focus={focus}
            onFocus={(id) => choose(id === chosen ? null : id)}
          />
        ) : (
          <Text c="dimmed" size="sm" ta="center" p="xl">
            No call to or from it has been seen in the last 15 minutes.
          </Text>
        )}
        <Group justify="space-between" gap="xs" mt="xs">
          <Text size="xs" c="dimmed">
            {!chosen &&
              !whole &&
              'There is too much to draw at once, so this starts at the worst. '}
            {hidden > 0 && `${plural(hidden, 'more call')} in the table.`}
          </Text>
          {focused?.kind === 'service' && (
            <Text size="sm" c="dimmed">
              Go to <ServiceLink service={focused.name} />
            </Text>
          )}
        </Group>
      </Section>
      {listed.length > 0 && (
        <Section
          title="Calls"
          description={`${troubled} of ${listed.length.toLocaleString('en')} in trouble, worst first`}
          flush
          actions={<FilterInput label="Filter calls" />}
        >
          <CallsTable key={chosen} places={places} calls={listed} onFocus={choose} />
        </Section>
      )}
    </>
  );
}
