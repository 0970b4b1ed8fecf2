import { Box, Checkbox, Paper, Text } from '@mantine/core';
import { slaTerms, type SlaTerms, type TemplateUser } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { usePaged } from '../layout/paged';
import { describeMove } from './describe';
import { canActOn } from './draft';

export function canMove({ sla, levels }: TemplateUser, terms: SlaTerms): boolean {
  return canActOn(slaTerms(sla, { terms })!, levels);
}

interface Props {
  users: readonly TemplateUser[];
  /** Of the version to move to. */
  terms: SlaTerms;
  chosen: readonly string[];
  onChange: (chosen: string[]) => void;
}

/** The services that could move, each with what that would change for it. */
export function AffectedServices({ users, terms, chosen, onChange }: Props): ReactNode {
  const able = users.filter((user) => canMove(user, terms)).map(({ service }) => service);
  const all = able.length > 0 && chosen.length === able.length;
  const { rows, pager } = usePaged(users, 25);
  return (
    <Paper withBorder>
      <Checkbox
        p="sm"
        label={`Move all (${able.length})`}
        disabled={able.length === 0}
        checked={all}
        indeterminate={!all && chosen.length > 0}
        onChange={() => onChange(all ? [] : able)}
      />
      <Box mah="32dvh" style={{ overflowY: 'auto', overflowWrap: 'anywhere' }}>
        {rows.map((user) => {
          const { service, sla, template } = user;
          const checked = chosen.includes(service);
          const isAble = canMove(user, terms);
          return (
            <Box key={service} p="sm" style={{ borderTop: '1px solid var(--line)' }}>
              <Checkbox
                label={
                  <>
                    <b>{service}</b>{' '}
                    <Text span size="xs" c="dimmed">
                      on version {template.version}
                    </Text>
                  </>
                }
                description={
                  isAble
                    ? describeMove(sla, template, { terms })
                    : `Cannot move: it has no preset for ${terms.onBreach.replace('-', ' ')}.`
                }
                disabled={!isAble}
                checked={checked}
                onChange={() =>
                  onChange(
                    checked ? chosen.filter((name) => name !== service) : [...chosen, service],
                  )
                }
              />
            </Box>
          );
        })}
      </Box>
      {pager}
    </Paper>
  );
}
