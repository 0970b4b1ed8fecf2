import { Stack, Text } from '@mantine/core';
import type { Instance } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { plural } from '../format/figures';
import { Section } from '../layout/section';
import { Snippet } from '../layout/snippet';
import { useService } from '../shell/scope';

const MAX_NAMED = 20;

function Names({ label, instances }: { label: string; instances: Instance[] }): ReactNode {
  if (instances.length === 0) return null;
  const named = instances.slice(0, MAX_NAMED).map(({ name }) => name);
  const more = instances.length - named.length;
  return (
    <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
      <b>{label}:</b> {named.join(', ')}
      {more > 0 && ` and ${more.toLocaleString('en')} more`}
    </Text>
  );
}

export function OptIn({ instances }: { instances: Instance[] }): ReactNode {
  const { service } = useService();
  const optedIn = instances.filter(({ drills }) => drills);
  const others = instances.filter(({ drills }) => !drills);
  return (
    <Section
      title="Who takes part"
      description={`${optedIn.length} of ${plural(instances.length, 'instance')} opted in to drills`}
    >
      <Stack gap="xs">
        <Names label="Opted in" instances={optedIn} />
        <Names label="Left alone" instances={others} />
        {(others.length > 0 || optedIn.length === 0) && (
          <>
            <Text size="sm" c="dimmed">
              Faults are injected only where the service’s own code allows it:
            </Text>
            <Snippet code={`new Spillway({ url, token, service: '${service}', drills: true });`} />
          </>
        )}
      </Stack>
    </Section>
  );
}
