import { Box, Checkbox, Paper, Text } from '@mantine/core';
import type { Preset } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { presetAt, type Active } from './active';
import { LevelPreview } from './effects';

export interface Candidate {
  service: string;
  presets: readonly Preset[];
  active: Active | undefined;
}

/** Whether `level` would change anything for a service. Level 0 recovers. */
export function canTake({ presets, active }: Candidate, level: number): boolean {
  return Boolean(level === 0 ? active : presetAt(presets, level));
}

function outcome({ presets, active }: Candidate, level: number): string {
  const now = active?.level ?? 0;
  const next = presetAt(presets, level)?.level ?? 0;
  if (next === 0 && level > 0) return `Has no preset at or below level ${level}`;
  if (next === 0 && !active) return 'Is not degraded';
  const set = active ? `, in place of what ${active.owner} set: “${active.reason}”` : '';
  if (next === now) return `Stays at level ${now}${set}`;
  return `${next > now ? 'Goes' : 'Goes back'} from level ${now} to level ${next}${set}`;
}

interface Props {
  candidates: readonly Candidate[];
  level: number;
  chosen: readonly string[];
  onChange: (chosen: string[]) => void;
}

/** The services to pick from. Each that is picked shows what `level` will do to it. */
export function ServiceChoices({ candidates, level, chosen, onChange }: Props): ReactNode {
  const able = candidates.filter((one) => canTake(one, level)).map(({ service }) => service);
  const all = able.length > 0 && chosen.length === able.length;
  return (
    <Paper withBorder>
      <Checkbox
        p="sm"
        label={`Select all (${able.length})`}
        disabled={able.length === 0}
        checked={all}
        indeterminate={!all && chosen.length > 0}
        onChange={() => onChange(all ? [] : able)}
      />
      <Box mah="40dvh" style={{ overflowY: 'auto', overflowWrap: 'anywhere' }}>
        {candidates.map((one) => {
          const { service, presets, active } = one;
          const checked = chosen.includes(service);
          return (
            <Box key={service} p="sm" style={{ borderTop: '1px solid var(--line)' }}>
              <Checkbox
                label={<b>{service}</b>}
                description={outcome(one, level)}
                disabled={!canTake(one, level)}
                checked={checked}
                onChange={() =>
                  onChange(
                    checked ? chosen.filter((name) => name !== service) : [...chosen, service],
                  )
                }
              />
              {checked && (
                <Box ml={32} mt="xs">
                  {level === 0 && (
                    <Text size="xs" fw={600} mb={4}>
                      All of this ends:
                    </Text>
                  )}
                  <LevelPreview presets={presets} level={level || active!.level} />
                </Box>
              )}
            </Box>
          );
        })}
      </Box>
    </Paper>
  );
}
