import type { Policy } from '../policy/policy';
import { fieldIssue, PolicyError, type FieldIssue } from '../policy/policy-error';
import type { Rule } from '../policy/rule';
import { patchProblem } from '../policy/rule-patch';
import { SLA_TERMS, type Sla, type SlaTemplate } from '../policy/sla';
import { planSla } from './plan';
import { SHIPPED_TEMPLATES, slaTerms } from './templates';

/** Every template generates rules of the same names and fields, so any one shows what a patch may be. */
export function slaRuleOutlines(sla: Sla | undefined): Rule[] {
  return sla ? planSla(sla, SHIPPED_TEMPLATES[0]!.terms).rules : [];
}

/** The faults of a declaration that show without its template. */
export function* slaIssues({ sla }: Policy): Generator<FieldIssue> {
  if (!sla) return;
  if (sla.peakQps < sla.dailyQps) {
    yield fieldIssue(['sla', 'peakQps'], `must be at least dailyQps, which is ${sla.dailyQps}`);
  }
  const rules = slaRuleOutlines({ ...sla, overrides: undefined });
  for (const [name, patch] of Object.entries(sla.overrides?.rules ?? {})) {
    const rule = rules.find((one) => one.name === name);
    const message = rule
      ? patchProblem(rule, patch)
      : `an SLA generates only ${rules.map((one) => one.name).join(', ')}`;
    if (message) yield fieldIssue(['sla', 'overrides', 'rules', name], message);
  }
}

/** Why the policy's SLA cannot run on `template`, or without it on a shipped one, if it cannot. */
export function templateIssue(
  { sla, presets }: Policy,
  template?: Pick<SlaTemplate, 'terms'>,
): FieldIssue | undefined {
  if (!sla) return undefined;
  const terms = slaTerms(sla, template);
  if (!terms) {
    const shipped = SHIPPED_TEMPLATES.map(({ name }) => name).join(', ');
    const message = `only version 1 of ${shipped} is known without a server; for any other, give ${SLA_TERMS.join(', ')} under "overrides"`;
    return fieldIssue(['sla', 'template'], message);
  }
  const { breach } = planSla(sla, terms);
  if (!breach || presets?.some(({ level }) => level === breach.level)) return undefined;
  return fieldIssue(
    sla.overrides?.onBreach ? ['sla', 'overrides', 'onBreach'] : ['sla', 'template'],
    `a breach activates level ${breach.level}, and no preset has that level; add one, or set "overrides: { onBreach: alert }"`,
  );
}

/** Gives the policy back, or throws a `PolicyError` that says `templateIssue`. */
export function checkTemplate(policy: Policy, template?: Pick<SlaTemplate, 'terms'>): Policy {
  const issue = templateIssue(policy, template);
  if (issue) throw new PolicyError([issue]);
  return policy;
}
