import { Box, Group, Stack, Text } from '@mantine/core';
import type { Policy, Preset } from '@spillway/contracts';
import { Hand, PencilOff, ShieldCheck, SlidersHorizontal, ToggleLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { effectsOf, presetsInForce } from './describe';

const ICONS = {
  feature: { icon: ToggleLeft, color: 'dimmed' },
  rule: { icon: SlidersHorizontal, color: 'dimmed' },
  refuse: { icon: Hand, color: 'orange' },
  readOnly: { icon: PencilOff, color: 'orange' },
  spare: { icon: ShieldCheck, color: 'teal' },
};

/** One preset's own changes, a sentence each. */
export function Effects({ preset, policy }: { preset: Preset; policy?: Policy }): ReactNode {
  const effects = effectsOf(preset, policy);
  if (effects.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        Adds no change of its own.
      </Text>
    );
  }
  return (
    <Stack component="ul" gap={4} m={0} p={0}>
      {effects.map(({ kind, text }, index) => {
        const { icon: Icon, color } = ICONS[kind];
        return (
          <Group component="li" key={index} gap={8} wrap="nowrap" align="flex-start">
            <Box c={color} flex="none" mt={3} lh={0}>
              <Icon size={15} />
            </Box>
            <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
              {text}
            </Text>
          </Group>
        );
      })}
    </Stack>
  );
}

interface Props {
  presets: readonly Preset[] | undefined;
  level: number;
  policy?: Policy;
}

/** Everything that a level does, the levels below it included. */
export function LevelPreview({ presets, level, policy }: Props): ReactNode {
  return (
    <Stack gap="sm">
      {presetsInForce(presets, level).map((preset, index) => (
        <div key={preset.level}>
          <Text size="xs" fw={600} c="dimmed" mb={4}>
            {index === 0 ? 'Level' : 'And from level'} {preset.level} · {preset.name}
          </Text>
          <Effects preset={preset} policy={policy} />
        </div>
      ))}
    </Stack>
  );
}
