import { Badge, Group, Stack, Text, Tooltip } from '@mantine/core';
import type { Preset, TriggerStatus } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { calmSpell, describeTrigger } from './describe';

const STATES = {
  calm: { label: 'Calm', color: 'teal', hint: 'The condition does not hold.' },
  holding: { label: 'Holding', color: 'yellow', hint: 'It holds, but not yet for long enough.' },
  firing: { label: 'Firing', color: 'red', hint: 'It has held for long enough.' },
  silenced: {
    label: 'Silenced',
    color: 'gray',
    hint: 'Someone recovered while it held. It can fire again once it has cleared.',
  },
  'no-data': {
    label: 'No data',
    color: 'gray',
    hint: 'Without figures it neither fires nor recovers.',
  },
} satisfies Record<TriggerStatus['state'], object>;

interface Props {
  preset: Preset;
  states: readonly TriggerStatus[] | undefined;
}

export function Triggers({ preset, states }: Props): ReactNode {
  if (!preset.triggers?.length) {
    return (
      <Text size="sm" c="dimmed">
        None of its own.
      </Text>
    );
  }
  return (
    <Stack gap={4}>
      {preset.triggers.map((trigger, index) => {
        const found = states?.find((one) => one.preset === preset.name && one.index === index);
        const { label, color, hint } = STATES[found?.state ?? 'no-data'];
        return (
          <Group key={index} gap={8} wrap="nowrap" align="flex-start">
            <Tooltip label={hint} multiline maw={280}>
              <Badge color={color} w={72} px={0} flex="none" tabIndex={0}>
                {label}
              </Badge>
            </Tooltip>
            <Text size="sm">{describeTrigger(trigger)}</Text>
          </Group>
        );
      })}
      <Text size="xs" c="dimmed">
        {preset.triggers.length > 1 && 'Any one is enough. '}
        Once triggered, it steps down after {calmSpell(preset)} of calm.
      </Text>
    </Stack>
  );
}
