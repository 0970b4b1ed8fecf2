import { Box, Paper, Text, ThemeIcon } from '@mantine/core';
import type { ServiceRef, ServiceStatus } from '@spillway/contracts';
import { Link, type LinkProps } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { CONCERNS, type Concern } from '../fleet/health';
import { useSteadyOrder } from '../layout/steady-order';
import { useService } from '../shell/scope';
import { findProblems, type Problem } from './problems';

const MAX_CARDS = 20;

function linkTo({ target }: Problem, params: ServiceRef): LinkProps {
  if (typeof target === 'string')
    return { to: `/env/$environment/services/$service/${target}`, params };
  if ('rule' in target) {
    return { to: '/env/$environment/services/$service/rules', params, search: target };
  }
  return { to: '.', search: (old: object) => ({ ...old, ...target }) };
}

function Card({
  kind,
  title,
  detail,
  link,
}: Concern & { detail: string; link?: LinkProps }): ReactNode {
  const { color, icon: Icon } = CONCERNS[kind];
  return (
    <Paper
      withBorder
      className="problem"
      renderRoot={link && ((root) => <Link {...root} {...link} />)}
      title={`${title}\n${detail}`}
    >
      <ThemeIcon color={color} variant={kind === 'healthy' ? 'light' : 'filled'} size={34}>
        <Icon size={18} />
      </ThemeIcon>
      <Box miw={0}>
        <Text size="sm" fw={600} truncate>
          {title}
        </Text>
        <Text size="xs" c="dimmed" lineClamp={2} lh={1.3}>
          {detail}
        </Text>
      </Box>
    </Paper>
  );
}

/** What is wrong now. It is always one row high, so the page below never moves. */
export function ProblemStrip({ status }: { status: ServiceStatus }): ReactNode {
  const params = useService();
  const problems = findProblems(status);
  const { items, isGone, region } = useSteadyOrder(problems.slice(0, MAX_CARDS), ({ key }) => key);
  return (
    <section aria-label="Wrong now" className="problems" {...region}>
      {items.map(({ key, ...problem }, index) => (
        <Card
          key={key}
          {...problem}
          {...(isGone(items[index]!) && { kind: 'healthy', detail: 'This has ended.' })}
          link={linkTo(items[index]!, params)}
        />
      ))}
      {items.length === 0 && (
        <Card
          kind="healthy"
          title="Nothing is wrong now"
          detail="No rule is refusing, no breaker is open, and every instance is up to date."
        />
      )}
      {problems.length > MAX_CARDS && (
        <Text size="sm" c="dimmed" flex="none" mt="lg">
          and {problems.length - MAX_CARDS} more
        </Text>
      )}
    </section>
  );
}
