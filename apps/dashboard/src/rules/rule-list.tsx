import { Box, Button, Group, Select } from '@mantine/core';
import type { Rule } from '@spillway/contracts';
import { FileCode, Import, Plus, SearchX, SlidersHorizontal } from 'lucide-react';
import { useMemo, type ReactElement } from 'react';
import { plural } from '../format/figures';
import { EmptyState } from '../layout/empty-state';
import { FilterInput, useFiltered } from '../layout/filter-input';
import { usePaged } from '../layout/paged';
import { Section } from '../layout/section';
import { useCan } from '../session/session';
import { useSearchParams } from '../shell/search-params';
import { describeRule } from './describe-rule';
import { KINDS } from './kinds';
import { RuleRow } from './rule-row';

const KIND_FILTERS = [
  { value: '', label: 'All kinds' },
  ...Object.entries(KINDS).map(([value, { label }]) => ({ value, label })),
];

export function RuleList({ rules }: { rules: readonly Rule[] }): ReactElement {
  const [{ kind = '' }, setSearch] = useSearchParams<'import' | 'kind' | 'new' | 'yaml'>();
  const canEdit = useCan('operator');
  // The sentence cuts long lists short, so the rule's own values are searched too.
  const texts = useMemo(
    () =>
      new Map(
        rules.map((rule) => [rule, describeRule(rule) + JSON.stringify(Object.values(rule))]),
      ),
    [rules],
  );
  const ofKind = rules.filter((rule) => !kind || rule.kind === kind);
  const { filter, found } = useFiltered(ofKind, (rule) => texts.get(rule)!);
  const { rows, pager } = usePaged(found, 25, `${kind}/${filter}`);
  return (
    <Section
      flush
      title="Rules"
      description={`${plural(rules.length, 'rule')}. A request must pass all that apply.`}
      actions={
        <>
          <Button
            variant="default"
            leftSection={<FileCode size={16} />}
            onClick={() => setSearch({ yaml: 'open' })}
          >
            {canEdit ? 'Edit as YAML' : 'View as YAML'}
          </Button>
          {canEdit && (
            <Button
              variant="default"
              leftSection={<Import size={16} />}
              onClick={() => setSearch({ import: 'envoy' })}
            >
              Import
            </Button>
          )}
          {canEdit && (
            <Button leftSection={<Plus size={16} />} onClick={() => setSearch({ new: '' })}>
              Add rule
            </Button>
          )}
        </>
      }
    >
      {rules.length === 0 ? (
        <EmptyState icon={SlidersHorizontal} title="No rules yet">
          Every request is admitted.{' '}
          {canEdit
            ? 'Add a rule here, or from a resource’s row in the overview. Shadow mode shows what it would refuse before it refuses anything.'
            : 'An operator can add the first rule.'}
        </EmptyState>
      ) : (
        <>
          <Group px="md" pb="sm" gap="xs">
            <FilterInput label="Filter rules" />
            <Select
              size="xs"
              aria-label="Filter by kind"
              w={{ base: 105, xs: 150 }}
              data={KIND_FILTERS}
              value={kind}
              allowDeselect={false}
              onChange={(kind) => setSearch({ kind: kind || undefined })}
            />
          </Group>
          <Box component="ul" m={0} p={0} style={{ listStyle: 'none' }}>
            {rows.map((rule) => (
              <li key={rule.name} style={{ borderTop: '1px solid var(--line)' }}>
                <RuleRow rule={rule} />
              </li>
            ))}
          </Box>
          {found.length === 0 && (
            <EmptyState icon={SearchX} title="No rule fits the filter">
              It looks in names, sentences and values.
            </EmptyState>
          )}
          {pager}
        </>
      )}
    </Section>
  );
}
