import { Group, Tabs } from '@mantine/core';
import { Link, Outlet, useLocation, useSearch } from '@tanstack/react-router';
import {
  Activity,
  Bell,
  FlaskConical,
  History,
  SearchCheck,
  Server,
  SlidersHorizontal,
  Target,
  TrendingDown,
  Zap,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../format/figures';
import { Page } from '../layout/page';
import { useServiceStatus } from '../live/watch';
import { ShadowButton } from '../shadow/shadow-button';
import { useService } from '../shell/scope';

/** What an incident needs comes first. */
const TABS = [
  { label: 'Overview', icon: Activity, to: '/env/$environment/services/$service' },
  { label: 'Rules', icon: SlidersHorizontal, to: '/env/$environment/services/$service/rules' },
  {
    label: 'Degradation',
    icon: TrendingDown,
    to: '/env/$environment/services/$service/degradation',
  },
  { label: 'Alerts', icon: Bell, to: '/env/$environment/services/$service/alerts' },
  { label: 'SLA', icon: Target, to: '/env/$environment/services/$service/sla' },
  { label: 'Explain', icon: SearchCheck, to: '/env/$environment/services/$service/explain' },
  { label: 'History', icon: History, to: '/env/$environment/services/$service/history' },
  { label: 'Instances', icon: Server, to: '/env/$environment/services/$service/instances' },
  {
    label: 'Experiments',
    icon: FlaskConical,
    to: '/env/$environment/services/$service/experiments',
  },
  { label: 'Drills', icon: Zap, to: '/env/$environment/services/$service/drills' },
] as const;

function Rollout(): ReactNode {
  const status = useServiceStatus();
  if (!status) return '\u00a0';
  const { revision, instances, instancesCurrent, endpoints } = status;
  if (revision === 0) return `No policy saved · ${plural(instances, 'instance')}`;
  const places = [
    (instances > 0 || !endpoints) && `${instancesCurrent} of ${plural(instances, 'instance')}`,
    endpoints > 0 && 'the check endpoints',
  ];
  return `Revision ${revision} · on ${places.filter(Boolean).join(' and ')}`;
}

export function ServiceLayout(): ReactNode {
  const params = useService();
  const { range, resource } = useSearch({ strict: false });
  const tab = useLocation({ select: ({ pathname }) => pathname.split('/')[5] || 'overview' });
  return (
    <Page
      title={params.service}
      description={<Rollout />}
      actions={<ShadowButton service={params.service} />}
    >
      <Tabs value={tab}>
        <Tabs.List>
          {TABS.map(({ label, icon: Icon, to }) => (
            <Tabs.Tab
              key={to}
              value={label.toLowerCase()}
              fw={550}
              px={{ base: 7, lg: 'sm' }}
              fz={{ base: 13, xs: 'sm' }}
              renderRoot={({ type, ...root }) => (
                <Link
                  {...root}
                  to={to}
                  params={params}
                  search={{ range, resource }}
                  aria-controls={undefined}
                />
              )}
            >
              <Group gap={6} wrap="nowrap">
                <Icon size={15} className="mantine-visible-from-xl" />
                {label}
              </Group>
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </Tabs>
      <Outlet />
    </Page>
  );
}
