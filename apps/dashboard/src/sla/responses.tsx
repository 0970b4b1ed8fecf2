import { List, SimpleGrid, Text } from '@mantine/core';
import { planSla, type Policy, type Sla, type SlaTerms } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { describeTrigger } from '../degradation/describe';
import { describeAlerts } from './describe';

function Sentences(props: { title: string; note: string; lines: readonly string[] }): ReactNode {
  return (
    <div role="group" aria-label={props.title}>
      <Text size="sm" fw={600}>
        {props.title}
      </Text>
      <Text size="xs" c="dimmed" mb={4}>
        {props.note}
      </Text>
      <List size="sm" spacing={2}>
        {props.lines.map((line) => (
          <List.Item key={line}>{line}</List.Item>
        ))}
      </List>
    </div>
  );
}

interface Props {
  sla: Sla;
  terms: SlaTerms;
  presets: Policy['presets'];
}

/** The triggers and alerts that an SLA generates. */
export function Responses({ sla, terms, presets }: Props): ReactNode {
  const { breach } = planSla(sla, terms);
  const preset = presets?.find(({ level }) => level === breach?.level);
  const target = `level ${breach?.level} (${preset?.name})`;
  const acts =
    sla.mode === 'shadow'
      ? `Off while in shadow. Once enforced, either activates ${target}.`
      : `Either activates ${target}.`;
  return (
    <SimpleGrid type="container" cols={{ base: 1, '760px': 2 }}>
      <Sentences
        title="Triggers"
        note={breach ? acts : 'None: a breach only raises an alert.'}
        lines={breach?.triggers.map(describeTrigger) ?? []}
      />
      <Sentences title="Alerts" note="Raised in shadow too." lines={describeAlerts(terms)} />
    </SimpleGrid>
  );
}
