import { Box, Group, Paper, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { HeadedProps } from './page';

/** A titled card. `flush` lets a table run to its edges. */
export function Section(props: HeadedProps & { flush?: boolean }): ReactNode {
  const { title, description, actions, flush, children } = props;
  return (
    <Paper component="section" aria-label={title} withBorder miw={0} style={{ overflow: 'clip' }}>
      <Group justify="space-between" gap="xs" px="md" py="sm">
        <Box miw={0}>
          <Title order={2}>{title}</Title>
          {description && (
            <Text component="div" c="dimmed" size="xs">
              {description}
            </Text>
          )}
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {flush ? (
        children
      ) : (
        <Box px="md" pb="md">
          {children}
        </Box>
      )}
    </Paper>
  );
}
