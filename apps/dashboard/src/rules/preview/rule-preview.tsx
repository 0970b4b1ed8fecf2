import { Button, Group, Paper, Stack, Text } from '@mantine/core';
import type { RateRule } from '@spillway/contracts';
import { CircleCheck, CircleHelp, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { COLORS } from '../../charts/colors';
import type { Series } from '../../charts/series';
import { TimeChart } from '../../charts/time-chart';
import { formatCount } from '../../format/figures';
import { basisOf, headlineOf } from './describe-preview';
import type { PreviewState } from './use-preview';

const CHART_ID = 'rule-preview';
const STALE = { opacity: 0.55 };
const SERIES: Series[] = [
  { key: 'admitted', label: 'Would pass', color: COLORS.admitted, kind: 'area' },
  { key: 'refused', label: 'Would be refused', color: COLORS.refused, kind: 'area' },
];

interface Props {
  state: PreviewState;
  rule: RateRule;
  onChange: (rule: RateRule) => void;
}

/** The answer in one line, which stays in sight while the form scrolls. */
export function PreviewVerdict({ state, rule, onChange }: Props): ReactNode {
  const { preview, error, stale } = state;
  const outcome = error ? 'unknown' : preview?.outcome;
  const calm = preview?.outcome === 'estimate' && preview.refusedShare === 0;
  const [Icon, color] =
    !outcome || outcome === 'unknown'
      ? [CircleHelp, 'gray']
      : calm
        ? [CircleCheck, 'teal']
        : [TriangleAlert, 'orange'];
  const text = preview ? headlineOf(preview) : 'Replaying recent traffic…';
  return (
    <Group gap="xs" wrap="nowrap" mih={24} aria-busy={stale} style={stale ? STALE : undefined}>
      <Icon size={16} color={`var(--mantine-color-${color}-6)`} style={{ flex: 'none' }} />
      <Text size="sm" fw={outcome === 'unknown' ? undefined : 550} flex={1} aria-live="polite">
        {error ? `No estimate. ${error.message}` : text}
      </Text>
      {outcome === 'unknown' && rule.mode !== 'shadow' && (
        <Button
          size="compact-xs"
          variant="light"
          flex="none"
          onClick={() => onChange({ ...rule, mode: 'shadow' })}
        >
          Use shadow mode
        </Button>
      )}
      {outcome === 'estimate' && (
        <Button
          size="compact-xs"
          variant="subtle"
          flex="none"
          onClick={() => document.getElementById(CHART_ID)?.scrollIntoView({ block: 'end' })}
        >
          Show replay
        </Button>
      )}
    </Group>
  );
}

/** The replay over time, what it rests on, and a limit that the traffic would fit under. */
export function PreviewChart({ state, rule, onChange }: Props): ReactNode {
  const { preview, error, stale } = state;
  if (error || preview?.outcome !== 'estimate') return null;
  const { basis, stepMs, points, topKeys, suggestion } = preview;
  const whose = rule.by?.length ? 'key' : rule.scope === 'cluster' ? undefined : 'instance';
  return (
    <Paper id={CHART_ID} withBorder p="sm" style={stale ? STALE : undefined}>
      <Stack gap="xs" style={{ overflowWrap: 'anywhere' }}>
        <Text size="sm" fw={600}>
          Replay of recent traffic
        </Text>
        <TimeChart
          label="Replay of recent traffic"
          span={{ fromMs: basis.fromMs, toMs: basis.toMs, stepMs }}
          points={points}
          series={SERIES}
          format={(value) => `${formatCount(value)}/s`}
          height={150}
        />
        <Text size="xs" c="dimmed">
          {basisOf(preview)}
          {(rule.adapt ?? rule.warmUp) && ' The limit was replayed at its ceiling.'}
        </Text>
        {topKeys.length > 0 && (
          <Text size="xs" c="dimmed">
            Refused most: {topKeys.map(({ key, refused }) => `${key} (${refused})`).join(', ')}
          </Text>
        )}
        <Group justify="space-between" gap="xs">
          <Text size="sm">
            The peak was {suggestion.peak.toLocaleString('en')} in {rule.per}
            {whose && `, from the busiest ${whose}`}.
          </Text>
          {suggestion.limit !== rule.limit && (
            <Button
              size="compact-sm"
              variant="light"
              disabled={stale}
              onClick={() => onChange({ ...rule, limit: suggestion.limit })}
            >
              Use {suggestion.limit.toLocaleString('en')}
            </Button>
          )}
        </Group>
      </Stack>
    </Paper>
  );
}
