import { NavLink, Text } from '@mantine/core';
import { Link, useParams, type LinkProps } from '@tanstack/react-router';
import {
  Bell,
  CalendarClock,
  KeyRound,
  LayoutGrid,
  Network,
  ScrollText,
  Target,
  Users,
  Webhook,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { AlertCount } from '../alerts/alert-count';
import { useCan } from '../session/session';
import { useEnvironment } from './scope';

function Item(props: {
  label: string;
  icon: LucideIcon;
  link: LinkProps;
  note?: ReactNode;
}): ReactNode {
  return (
    <NavLink
      label={props.label}
      leftSection={<props.icon size={17} />}
      rightSection={props.note}
      renderRoot={(root) => <Link {...root} {...props.link} />}
      fw={550}
      bdrs="md"
      mb={2}
    />
  );
}

function Section({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div role="group" aria-label={label}>
      <Text aria-hidden size="xs" fw={550} c="dimmed" px="sm" mt="md" mb={4}>
        {label}
      </Text>
      {children}
    </div>
  );
}

export function Navigation(): ReactNode {
  const environment = useEnvironment();
  // Every page of an environment is below the fleet's address, but only services belong to it.
  const inService = useParams({ strict: false, select: ({ service }) => service !== undefined });
  return (
    <>
      <Item
        label="Fleet"
        icon={LayoutGrid}
        link={{
          to: '/env/$environment',
          params: { environment },
          activeOptions: { exact: !inService, includeSearch: false },
        }}
      />
      <Item
        label="Service map"
        icon={Network}
        link={{ to: '/env/$environment/map', params: { environment } }}
      />
      <Item
        label="Alerts"
        icon={Bell}
        link={{ to: '/env/$environment/alerts', params: { environment } }}
        note={<AlertCount environment={environment} />}
      />
      <Item
        label="SLAs"
        icon={Target}
        link={{ to: '/env/$environment/sla', params: { environment } }}
      />
      <Item
        label="Schedules"
        icon={CalendarClock}
        link={{ to: '/env/$environment/schedules', params: { environment } }}
      />
      <Section label="All environments">
        <Item label="Audit log" icon={ScrollText} link={{ to: '/audit' }} />
        {useCan('admin') && (
          <>
            <Item label="Users" icon={Users} link={{ to: '/users' }} />
            <Item label="Tokens" icon={KeyRound} link={{ to: '/tokens' }} />
            <Item label="Webhooks" icon={Webhook} link={{ to: '/webhooks' }} />
          </>
        )}
      </Section>
    </>
  );
}
