import { Button, Paper } from '@mantine/core';
import type { Policy } from '@spillway/contracts';
import { ArrowLeft, SearchX } from 'lucide-react';
import type { ReactElement } from 'react';
import { EmptyState } from '../../layout/empty-state';
import { useSearchParams } from '../../shell/search-params';
import { findRule } from '../change/merge';
import { RuleRow } from '../rule-row';
import { RuleActivity } from './rule-activity';

export function RuleDetail({ name, policy }: { name: string; policy: Policy }): ReactElement {
  const [, setSearch] = useSearchParams<'rule'>();
  const rule = findRule(policy, name);
  return (
    <>
      <Button
        variant="subtle"
        size="compact-sm"
        w="fit-content"
        leftSection={<ArrowLeft size={14} />}
        onClick={() => setSearch({ rule: undefined })}
      >
        All rules
      </Button>
      <Paper withBorder>
        {rule ? (
          <RuleRow rule={rule} />
        ) : (
          <EmptyState icon={SearchX} title={`No rule is named ${name}`}>
            The history shows whether it was renamed or deleted.
          </EmptyState>
        )}
      </Paper>
      {rule && <RuleActivity rule={rule} />}
    </>
  );
}
