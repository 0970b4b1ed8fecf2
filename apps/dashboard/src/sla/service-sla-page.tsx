import { Alert, Box, Button, Paper, SimpleGrid, Text } from '@mantine/core';
import { isSlaRule, SLA_TERMS, type DeclaredSla } from '@spillway/contracts';
import { Pencil, Target } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { usePolicy, type SavedPolicy } from '../api/policy';
import { EmptyState } from '../layout/empty-state';
import { Loaded } from '../layout/loaded';
import { Section } from '../layout/section';
import { SavedNotice } from '../rules/change/saved-notice';
import { RuleRow } from '../rules/rule-row';
import { useCan } from '../session/session';
import { useSearchParams } from '../shell/search-params';
import { describeDeclaration, describeTerm, TERM_LABELS } from './describe';
import { useDeclaredSla, usePinnedTemplate, useShownPolicy, useTemplates } from './queries';
import { Responses } from './responses';
import { SlaEditor, SlaStep, type ChangeProps } from './sla-editor';
import { StandingFigures, StateBadge } from './standing';

function ChangeButton({ change, ...props }: { change: string } & Button.Props): ReactNode {
  const [, setSearch] = useSearchParams<'change'>();
  return useCan('operator') && <Button {...props} onClick={() => setSearch({ change })} />;
}

function Terms({ sla, template, terms, newestVersion }: DeclaredSla): ReactNode {
  const newer = newestVersion > template.version ? ` Version ${newestVersion} is available.` : '';
  return (
    <Section
      title="Terms"
      description={describeDeclaration(sla) + newer}
      actions={
        <>
          <ChangeButton change="remove" variant="subtle" color="gray">
            Remove
          </ChangeButton>
          <ChangeButton change="edit" variant="default" leftSection={<Pencil size={14} />}>
            Edit SLA
          </ChangeButton>
        </>
      }
    >
      <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }}>
        {SLA_TERMS.map((term) => (
          <div key={term} role="group" aria-label={TERM_LABELS[term]}>
            <Text size="xs" c="dimmed">
              {TERM_LABELS[term]}
            </Text>
            <Text fw={600}>{describeTerm(term, terms[term])}</Text>
            {sla.overrides?.[term] !== undefined && (
              <Text size="xs" c="dimmed">
                Overrides {describeTerm(term, template.terms[term])}
              </Text>
            )}
          </div>
        ))}
      </SimpleGrid>
    </Section>
  );
}

function Declared({ revision }: { revision: number }): ReactNode {
  const { rules = [], presets } = useShownPolicy();
  return (
    <Loaded query={useDeclaredSla(revision)}>
      {(declared) => (
        <>
          {declared.sla.mode === 'shadow' && (
            <Alert color="violet" title="In shadow">
              The rules below count what they would refuse, and a breach activates no level.
              <ChangeButton change="enforce" display="block" mt="xs" size="xs">
                Enforce the SLA
              </ChangeButton>
            </Alert>
          )}
          <Section
            title="Compliance"
            description="Inbound calls over the last 30 days"
            actions={<StateBadge state={declared.standing.state} />}
          >
            <StandingFigures {...declared} />
          </Section>
          <Terms {...declared} />
          <Section flush title="What defends it" description="Generated from the terms">
            {rules
              .filter(({ name }) => isSlaRule(name))
              .map((rule) => (
                <Box key={rule.name} style={{ borderTop: '1px solid var(--line)' }}>
                  <RuleRow rule={rule} />
                </Box>
              ))}
            <Box p="md" style={{ borderTop: '1px solid var(--line)' }}>
              <Responses sla={declared.sla} terms={declared.terms} presets={presets} />
            </Box>
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Undeclared(): ReactNode {
  return (
    <Paper withBorder>
      <EmptyState
        icon={Target}
        title="No SLA declared"
        action={<ChangeButton change="edit">Declare an SLA</ChangeButton>}
      >
        With a template and its daily and peak traffic, a service gets a rate limit, a concurrency
        cap, breakers, alerts and triggers to match. They are shown before they apply.
      </EmptyState>
    </Paper>
  );
}

function Change({ change, ...props }: ChangeProps & { change: string }): ReactNode {
  const { sla } = props.latest.policy;
  const templates = useTemplates();
  const pinned = usePinnedTemplate(sla);
  if (change === 'enforce' || change === 'remove') return <SlaStep step={change} {...props} />;
  return (
    <Loaded query={templates}>
      {(all) => (!sla || pinned) && <SlaEditor templates={all} pinned={pinned} {...props} />}
    </Loaded>
  );
}

export function ServiceSlaPage(): ReactNode {
  const [{ change }, setSearch] = useSearchParams<'change'>();
  const [saved, setSaved] = useState<number>();
  const canEdit = useCan('operator');
  return (
    <Loaded<SavedPolicy> query={usePolicy()}>
      {(latest) => (
        <>
          {latest.policy.sla ? <Declared revision={latest.revision} /> : <Undeclared />}
          {change && canEdit && (
            <Change
              key={change}
              change={change}
              latest={latest}
              onClose={() => setSearch({ change: undefined }, { replace: true })}
              onSaved={({ changed, revision }) => {
                if (changed) setSaved(revision);
                setSearch({ change: undefined }, { ignoreBlocker: true, replace: true });
              }}
            />
          )}
          {saved && (
            <SavedNotice key={saved} revision={saved} onClose={() => setSaved(undefined)} />
          )}
        </>
      )}
    </Loaded>
  );
}
