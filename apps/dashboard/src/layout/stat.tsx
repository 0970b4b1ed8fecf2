import { Text } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  label: string;
  value: string;
  note?: string;
  color?: string;
}

export function Stat({ label, value, note, color }: Props): ReactNode {
  return (
    <div role="group" aria-label={label}>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Text className="figure" fz={{ base: 17, sm: 21 }} fw={650} lh={1.3} c={color} truncate>
        {value}
        {note && (
          <Text span size="xs" c="dimmed" ml={5}>
            {note}
          </Text>
        )}
      </Text>
    </div>
  );
}
