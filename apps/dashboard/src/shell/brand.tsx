import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';

export function Brand(): ReactNode {
  return (
    <Group gap={10} wrap="nowrap">
      <img src="/spillway.svg" alt="" width={28} height={28} />
      <Text fw={700} size="lg" lts={-0.3}>
        Spillway
      </Text>
    </Group>
  );
}
