import { Anchor, Badge, Box, SegmentedControl, Text, Timeline as Line } from '@mantine/core';
import { ThemeIcon } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import type { EventKind, TimelineEvent } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import { Check, History } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { useOlderPages } from '../history/older-pages';
import { RevisionLink } from '../history/revision-link';
import { Ago } from '../layout/ago';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { useSearchParams } from '../shell/search-params';
import { EVENT_KINDS, SEVERITY_COLORS } from './kinds';
import { REFRESH_MS, type Place } from './queries';

const VIEWS: { value: string; label: string; kinds?: EventKind[] }[] = [
  { value: '', label: 'All' },
  { value: 'alerts', label: 'Alerts', kinds: ['burn-rate', 'p99', 'breaker', 'stale-rules'] },
  { value: 'levels', label: 'Levels', kinds: ['level'] },
  { value: 'changes', label: 'Changes', kinds: ['change'] },
  { value: 'scale', label: 'Scale', kinds: ['scale'] },
];
const LABELS: Record<string, string> = { 'alert.fired': 'Fired', 'alert.resolved': 'Resolved' };
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

function colorOf({ kind, alert }: TimelineEvent): string {
  if (!alert) return kind === 'scale' ? 'blue' : 'gray';
  return alert.state === 'resolved' ? 'teal' : SEVERITY_COLORS[alert.severity];
}

function Bullet({ event }: { event: TimelineEvent }): ReactNode {
  const Icon =
    event.alert?.state === 'resolved' ? Check : EVENT_KINDS[event.kind as EventKind].icon;
  return (
    <ThemeIcon color={colorOf(event)} variant="light" size={26} radius="xl">
      <Icon size={14} />
    </ThemeIcon>
  );
}

function Entry({ event, place }: { event: TimelineEvent; place: Place }): ReactNode {
  const { type, service, summary, reason, actor, atMs, revision } = event;
  const params = { environment: place.environment, service: service ?? '' };
  return (
    <Box style={{ overflowWrap: 'anywhere' }}>
      <Text component="div" size="sm">
        {LABELS[type] && (
          <Badge size="sm" color={colorOf(event)} mr={6}>
            {LABELS[type]}
          </Badge>
        )}
        {service && !place.service && (
          <Anchor
            inherit
            fw={600}
            renderRoot={(root) => (
              <Link {...root} to="/env/$environment/services/$service/alerts" params={params} />
            )}
          >
            {service}:
          </Anchor>
        )}{' '}
        {summary}
      </Text>
      <Text size="xs" c="dimmed">
        {clock.format(atMs)} · <Ago atMs={atMs} /> · {actor}
        {reason && `: “${reason}”`}
        {service && revision !== null && (
          <>
            {' · '}
            <RevisionLink of={params} revision={revision} />
          </>
        )}
      </Text>
    </Box>
  );
}

export function Timeline(place: Place): ReactNode {
  const [{ show = '' }, setSearch] = useSearchParams<'show' | 'before'>();
  const kinds = VIEWS.find(({ value }) => value === show)?.kinds?.join();
  const { query, pager } = useOlderPages<TimelineEvent>(
    `/environments/${encodeURIComponent(place.environment)}/timeline`,
    [place.service, kinds],
    () => ({ service: place.service, kinds }),
  );
  const list = useRef<HTMLDivElement>(null);
  const refresh = (): void => {
    // A new entry would push a link from under the pointer.
    if (document.hidden || list.current?.querySelector('a:hover')) return;
    void query.refetch({ cancelRefetch: false });
  };
  useInterval(refresh, REFRESH_MS, { autoInvoke: true });
  return (
    <Section
      title="Timeline"
      description="Alerts, levels and changes of the last 90 days, newest first."
      actions={
        <SegmentedControl
          size="xs"
          aria-label="Show"
          data={VIEWS.map(({ value, label }) => ({ value: value || 'all', label }))}
          value={show || 'all'}
          onChange={(value) =>
            setSearch({ show: value === 'all' ? undefined : value, before: undefined })
          }
        />
      }
    >
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={History} title="Nothing of this kind has happened yet" />
          ) : (
            <Line
              ref={list}
              role="list"
              bulletSize={26}
              lineWidth={2}
              mt={4}
              style={{ '--mantine-spacing-xl': '18px' }}
            >
              {items.map((event) => (
                <Line.Item key={event.id} role="listitem" bullet={<Bullet event={event} />}>
                  <Entry event={event} place={place} />
                </Line.Item>
              ))}
            </Line>
          )
        }
      </Loaded>
      {pager}
    </Section>
  );
}
