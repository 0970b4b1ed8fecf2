import { Anchor, Group, Text } from '@mantine/core';
import { Link, type LinkProps } from '@tanstack/react-router';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  icon: LucideIcon;
  title: string;
  link: LinkProps;
  actions: ReactNode;
  children: ReactNode;
}

export function BannerRow({ icon: Icon, title, link, actions, children }: Props): ReactNode {
  return (
    <Group gap="sm" wrap="nowrap">
      <Icon size={20} className="mantine-visible-from-xs" />
      <Text size="sm" fz={{ base: 'xs', sm: 'sm' }} flex={1} style={{ overflowWrap: 'anywhere' }}>
        <Anchor
          inherit
          c="inherit"
          fw={650}
          mr={6}
          underline="always"
          renderRoot={(root) => <Link {...root} {...link} />}
        >
          {title}
        </Anchor>{' '}
        {children}
      </Text>
      {actions}
    </Group>
  );
}
