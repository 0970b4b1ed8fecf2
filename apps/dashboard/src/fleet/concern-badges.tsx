import { Badge, Group, Text, Tooltip } from '@mantine/core';
import type { ReactNode } from 'react';
import { CONCERNS, type Concern } from './health';

const SHOWN = 2;

/** The worst concerns on one line. The tooltip gives them all, in full. */
export function ConcernBadges({ concerns }: { concerns: readonly Concern[] }): ReactNode {
  return (
    <Tooltip
      label={concerns.map(({ title }) => title).join(' · ')}
      multiline
      maw={420}
      openDelay={300}
    >
      <Group gap={6} wrap="nowrap" w="fit-content" maw="100%">
        {concerns.slice(0, SHOWN).map(({ kind, title }, index) => {
          const { color, icon: Icon } = CONCERNS[kind];
          return (
            <Badge
              key={index}
              color={color}
              h={22}
              leftSection={<Icon size={12} />}
              visibleFrom={index > 0 ? 'lg' : undefined}
            >
              {title}
            </Badge>
          );
        })}
        {concerns.length > SHOWN && (
          <Text size="xs" c="dimmed" visibleFrom="lg">
            +{concerns.length - SHOWN}
          </Text>
        )}
      </Group>
    </Tooltip>
  );
}
