import { Box, Paper, Stack, Text } from '@mantine/core';
import { spanOf, withSchedule, type Rule, type Schedule } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { formatCount, plural } from '../format/figures';
import { serverNowMs } from '../live/clock';
import { isLimit } from '../rules/allowance';
import { describeSchedule } from './describe';
import { NextTurn } from './entry-row';

const LIMITS_SHOWN = 12;

function describeLimits(rules: readonly Rule[], schedule: Schedule): string {
  const changes = rules.filter(isLimit).flatMap((rule) => {
    const { limit } = withSchedule(rule, schedule) as typeof rule;
    return limit === rule.limit
      ? []
      : `${rule.name} ${rule.limit.toLocaleString('en')} → ${limit.toLocaleString('en')}`;
  });
  const more = changes.length - LIMITS_SHOWN;
  const text = changes.slice(0, LIMITS_SHOWN).join(', ') || 'no limit changes';
  return more > 0 ? `${text} and ${formatCount(more)} more` : text;
}

interface Props {
  schedule: Schedule;
  /** The rules of some of the chosen services. */
  samples: { service: string; rules: readonly Rule[] }[];
  chosen: number;
}

/** What a schedule will do, and when, before it is saved. */
export function Preview({ schedule, samples, chosen }: Props): ReactNode {
  const span = spanOf(schedule, serverNowMs());
  return (
    <Paper withBorder p="sm" component="section" aria-label="What it will do">
      <Stack gap="xs" style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm">{describeSchedule(schedule)}</Text>
        <Box>
          {samples.map(({ service, rules }) => (
            <Text key={service} size="sm">
              <b>{service}</b>: {describeLimits(rules, schedule)}
            </Text>
          ))}
          {chosen > samples.length && (
            <Text size="sm" c="dimmed">
              {plural(chosen - samples.length, 'service')} not shown
            </Text>
          )}
        </Box>
        {(!span || span.fromMs <= serverNowMs()) && (
          <Text size="sm" fw={600} c="orange">
            {span ? 'It is in force as soon as it is saved.' : 'That time has passed already.'}
          </Text>
        )}
        {span && <NextTurn span={span} />}
      </Stack>
    </Paper>
  );
}
