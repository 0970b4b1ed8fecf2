import { Alert, Badge, Group, Paper, Stack, Text } from '@mantine/core';
import { circumstancesOf, describeDecision, factsOf } from '@spillway/contracts';
import type { ExplainedRule, Explanation } from '@spillway/contracts';
import { CircleCheck, CircleHelp, CircleX } from 'lucide-react';
import type { ReactElement } from 'react';

const VERDICTS = {
  passes: ['Passes', 'teal'],
  refuses: ['Refuses', 'red'],
  shadowed: ['Would refuse', 'violet'],
  waits: ['Queues', 'orange'],
  unknown: ['Unknown', 'gray'],
} as const;

function RuleLine({ explained }: { explained: ExplainedRule }): ReactElement {
  const { rule, verdict, why } = explained;
  const [label, color] = VERDICTS[verdict];
  return (
    <Paper component="li" withBorder p="sm" aria-label={rule}>
      <Group gap="xs">
        <Badge variant="light" color={color} tt="none">
          {label}
        </Badge>
        <Text size="sm" fw={600}>
          {rule}
        </Text>
        <Text size="sm">{why}</Text>
      </Group>
      <Text size="xs" c="dimmed" mt={4}>
        {factsOf(explained).join(' · ')}
      </Text>
    </Paper>
  );
}

export function ExplanationView({ explanation }: { explanation: Explanation }): ReactElement {
  const { decision, rules, near } = explanation;
  const [Icon, color] = !decision.allowed
    ? [CircleX, 'red']
    : decision.certain
      ? [CircleCheck, 'teal']
      : [CircleHelp, 'blue'];
  return (
    <Stack gap="sm" style={{ overflowWrap: 'anywhere' }}>
      <Alert role="status" color={color} icon={<Icon />} title={describeDecision(explanation)}>
        {circumstancesOf(explanation).join(' · ')}
        {rules.length === 0 && ' · No rule applies'}
      </Alert>
      <Stack
        component="ol"
        aria-label="Rules that apply, in order"
        gap="xs"
        m={0}
        p={0}
        style={{ listStyle: 'none' }}
      >
        {rules.map((explained, index) => (
          <RuleLine key={index} explained={explained} />
        ))}
      </Stack>
      {near.length > 0 && (
        <Stack gap={4}>
          <Text size="sm" fw={600}>
            Rules that nearly apply
          </Text>
          {near.map(({ rule, why }) => (
            <Text key={rule} size="sm" c="dimmed">
              <b>{rule}</b>: {why}
            </Text>
          ))}
        </Stack>
      )}
    </Stack>
  );
}
