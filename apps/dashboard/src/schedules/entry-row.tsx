import { Anchor, Box, Button, Flex, Group, MultiSelect, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { RemoveSchedule, Span } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { call } from '../api/client';
import { ActionDialog } from '../dialogs/action-dialog';
import { useAction } from '../dialogs/use-action';
import { plural } from '../format/figures';
import { formatDateTime, formatSpan } from '../format/time';
import { useServerNow } from '../live/clock';
import { useCan } from '../session/session';
import { useEnvironment } from '../shell/scope';
import { describeChanges, describeWhen } from './describe';
import { schedulesPath, type Entry } from './entries';

/** When a span next starts or ends, in the reader's own zone. */
export function NextTurn({ span }: { span: Span }): ReactNode {
  const nowMs = useServerNow();
  const [verb, atMs] = span.fromMs > nowMs ? ['Starts', span.fromMs] : ['Ends', span.untilMs];
  return (
    <div>
      <Text size="sm" fw={600}>
        {verb} in {formatSpan(atMs - nowMs)}
      </Text>
      <Text size="xs" c="dimmed">
        {formatDateTime(atMs)}
      </Text>
    </div>
  );
}

function RemoveDialog({ entry, onClose }: { entry: Entry; onClose: () => void }): ReactNode {
  const { name } = entry.schedule;
  const path = `${schedulesPath(useEnvironment())}/${encodeURIComponent(name)}/remove`;
  const [services, setServices] = useState(entry.services);
  const { dialog } = useAction({
    run: async () => {
      if (services.length === 0) throw new Error('Select at least one service.');
      await call(path, { method: 'POST', body: { services } satisfies RemoveSchedule });
    },
    refreshes: 'schedules',
    onDone: onClose,
  });
  return (
    <ActionDialog
      {...dialog}
      destructive
      title={`Remove schedule ${name}?`}
      action={`Remove from ${plural(services.length, 'service')}`}
      onClose={onClose}
    >
      <Text size="sm">
        {entry.phase === 'now' && 'It is in force, and its changes end at once. '}
        Each service gets a new revision, and its history keeps the schedule.
      </Text>
      {entry.services.length > 1 && (
        <MultiSelect
          label="Services"
          data={entry.services}
          value={services}
          onChange={setServices}
        />
      )}
    </ActionDialog>
  );
}

export function EntryRow({ entry }: { entry: Entry }): ReactNode {
  const { schedule, services, span } = entry;
  const environment = useEnvironment();
  const [removing, dialog] = useDisclosure();
  return (
    <Flex px="md" py="sm" columnGap="lg" rowGap="xs" wrap="wrap" align="flex-start">
      <Box flex="1 1 320px" miw={0} style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm" fw={600}>
          {schedule.name}
        </Text>
        <Text size="sm">{describeChanges(schedule)}</Text>
        <Text size="sm" c="dimmed">
          {describeWhen(schedule)} {schedule.description}
        </Text>
        <Group gap="2px 12px" mt={2}>
          {services.map((service) => (
            <Anchor
              key={service}
              size="sm"
              renderRoot={(root) => (
                <Link
                  {...root}
                  to="/env/$environment/services/$service/rules"
                  params={{ environment, service }}
                />
              )}
            >
              {service}
            </Anchor>
          ))}
        </Group>
      </Box>
      <Group w={{ base: '100%', md: 320 }} wrap="nowrap" align="flex-start">
        {span && <NextTurn span={span} />}
        {useCan('operator') && (
          <Button
            variant="default"
            size="xs"
            ml="auto"
            aria-label={`Remove ${schedule.name}`}
            onClick={dialog.open}
          >
            Remove…
          </Button>
        )}
      </Group>
      {removing && <RemoveDialog entry={entry} onClose={dialog.close} />}
    </Flex>
  );
}
