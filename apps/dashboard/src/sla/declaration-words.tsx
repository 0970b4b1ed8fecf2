import { List, Text } from '@mantine/core';
import { planSla, slaTerms, type Rule, type Sla } from '@spillway/contracts';
import type { ReactNode } from 'react';
import { describeRule } from '../rules/describe-rule';
import { ModeBadge } from '../rules/mode-badge';
import { describeDeclaration } from './describe';
import { usePinnedTemplate } from './queries';

/** A declaration in a diff, with the rules that it generates once its template is known. */
export function DeclarationWords({ sla, own }: { sla: Sla; own?: readonly Rule[] }): ReactNode {
  const template = usePinnedTemplate(sla);
  const rules = template ? planSla(sla, slaTerms(sla, template)!, own).rules : [];
  return (
    <>
      <Text size="sm">{describeDeclaration(sla)}</Text>
      <List size="sm" spacing={2} mt={4}>
        {rules.map((rule) => (
          <List.Item key={rule.name}>
            <b>{rule.name}</b>: {describeRule(rule)} <ModeBadge rule={rule} />
          </List.Item>
        ))}
      </List>
    </>
  );
}
