import { Checkbox, Input, SimpleGrid } from '@mantine/core';
import { ADAPTIVE_DEFAULTS, namesVitals } from '@spillway/contracts';
import { use, type ReactElement } from 'react';
import type { Draft, Path } from './draft';
import { FieldGroup, FormContext, TextField, useField } from './fields';

/** The thresholds on an instance's health, as cells of a grid. `at` is where they stand. */
export function VitalFields({ at = [], delay }: { at?: Path; delay?: string }): ReactElement {
  return (
    <>
      <TextField
        path={[...at, 'eventLoopDelay']}
        label="Event-loop delay"
        placeholder={delay ?? 'None'}
        description="Such as 50ms"
      />
      <TextField path={[...at, 'cpu']} label="CPU" placeholder="None" description="Such as 80%" />
      <TextField
        path={[...at, 'memory']}
        label="Memory"
        placeholder="None"
        description="Such as 90%"
      />
    </>
  );
}

export function OverloadFields(): ReactElement {
  const { draft } = use(FormContext)!;
  return (
    <FieldGroup
      title="Shed above"
      hint="The further above, the more inbound calls an instance sheds, lowest priority first."
    >
      <SimpleGrid cols={{ base: 2, xs: 3 }}>
        <VitalFields delay={namesVitals(draft) ? undefined : ADAPTIVE_DEFAULTS.eventLoopDelay} />
      </SimpleGrid>
    </FieldGroup>
  );
}

/** What a draft loses when it stops being `auto`, and when it becomes so. */
const AUTO_ONLY = ['limit', 'floor', 'ceiling'];
const FIXED_ONLY = ['scope', 'by', 'onMissing', 'overrides', 'exact', 'onStoreFailure'];

export function AutoSwitch(): ReactElement {
  const { draft, onChange } = use(FormContext)!;
  const without = (fields: string[]): Draft =>
    Object.fromEntries(Object.entries(draft).filter(([field]) => !fields.includes(field)));
  return (
    <Checkbox
      label="Find the limit from latency"
      description="Each instance follows its own capacity, and keeps room for critical calls."
      checked={draft.limit === 'auto'}
      onChange={({ target }) =>
        onChange(target.checked ? { ...without(FIXED_ONLY), limit: 'auto' } : without(AUTO_ONLY))
      }
    />
  );
}

export function AutoFields(): ReactElement {
  const { floor, ceiling } = ADAPTIVE_DEFAULTS;
  return (
    <SimpleGrid cols={{ base: 2, xs: 3 }}>
      <TextField
        count
        path={['floor']}
        label="Floor"
        placeholder={floor}
        description="The lowest limit"
      />
      <TextField
        count
        path={['ceiling']}
        label="Ceiling"
        placeholder={ceiling}
        description="The highest limit"
      />
    </SimpleGrid>
  );
}

export function MovingRateFields(): ReactElement {
  const { issues } = use(FormContext)!;
  const { value } = useField(['adapt']);
  const error = issues.find(({ field }) => field === 'adapt')?.message;
  return (
    <>
      <FieldGroup
        title="Move with health"
        hint="The limit falls towards a floor while any of these is exceeded, and rises again after."
      >
        <SimpleGrid cols={{ base: 2, xs: 3 }}>
          <TextField
            count
            path={['adapt', 'floor']}
            label="Floor"
            placeholder={value ? undefined : 'Fixed limit'}
            description="The lowest limit"
          />
          <TextField
            path={['adapt', 'meanLatency']}
            label="Mean latency"
            placeholder="None"
            description="Such as 200ms"
          />
          <TextField
            path={['adapt', 'failureRate']}
            label="Failure rate"
            placeholder="None"
            description="Such as 10%"
          />
          <VitalFields at={['adapt']} />
        </SimpleGrid>
        {error && <Input.Error>{error}</Input.Error>}
      </FieldGroup>
      <TextField
        path={['warmUp']}
        label="Warm-up"
        placeholder="None"
        description="From cold, the limit rises from a third to the whole over this long, such as 30s."
      />
    </>
  );
}
