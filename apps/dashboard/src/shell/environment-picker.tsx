import { Button, Menu, Text } from '@mantine/core';
import { DEFAULT_ENVIRONMENT } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import { ChevronsUpDown, Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../format/figures';
import { useEnvironment, useEnvironments } from './scope';

const PALETTE = ['violet', 'grape', 'indigo'];

/** The same for a name in every browser. Red is kept for production. */
export function environmentColor(name: string): string {
  if (/^(prod|prd|live)/i.test(name)) return 'red';
  if (name === DEFAULT_ENVIRONMENT) return 'blue';
  return PALETTE[
    [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % PALETTE.length
  ]!;
}

export function EnvironmentPicker(): ReactNode {
  const current = useEnvironment();
  const environments = useEnvironments();
  return (
    <Menu position="bottom-start" shadow="md" width={280}>
      <Menu.Target>
        <Button
          color={environmentColor(current)}
          px="sm"
          miw={0}
          leftSection={<Layers size={16} />}
          rightSection={<ChevronsUpDown size={14} />}
          aria-label={`Environment: ${current}`}
        >
          <Text span inherit fw={400} mr={6} visibleFrom="sm">
            Environment
          </Text>
          <Text span inherit truncate>
            {current}
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah="70vh" style={{ overflowY: 'auto' }}>
        <Menu.Label>Switch environment</Menu.Label>
        {environments.map(({ name, services }) => (
          <Menu.Item
            key={name}
            renderRoot={(root) => (
              <Link {...root} to="/env/$environment" params={{ environment: name }} />
            )}
            leftSection={
              <Layers size={14} color={`var(--mantine-color-${environmentColor(name)}-text)`} />
            }
            rightSection={
              <Text size="xs" c="dimmed">
                {plural(services, 'service')}
              </Text>
            }
            fw={name === current ? 650 : undefined}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
