import { fieldIssue, PolicyError, SHIPPED_TEMPLATES, shippedTemplate } from '@spillway/contracts';
import { checkTemplate, withTemplate, type Policy, type SlaTemplate } from '@spillway/contracts';
import type { Transaction } from '../database/database';

/** Without `version`: the newest. A deleted template is found only by version. */
export async function findTemplate(
  tx: Transaction,
  name: string,
  version?: number,
): Promise<SlaTemplate | undefined> {
  const shipped = shippedTemplate(name, version);
  if (shipped && version !== undefined) return shipped;
  const row = await tx.slaTemplate.findFirst({
    where: version === undefined ? { name, deleted: false } : { name, version },
    omit: { deleted: true },
    orderBy: { version: 'desc' },
  });
  return (row as SlaTemplate | null) ?? shipped;
}

/** The newest version of each: the shipped ones, then the others by name. */
export async function newestTemplates(tx: Transaction): Promise<SlaTemplate[]> {
  const rows = await tx.$queryRaw<SlaTemplate[]>`
    SELECT DISTINCT ON (name) name, version, description, terms
    FROM sla_templates WHERE NOT deleted ORDER BY name, version DESC`;
  return [...new Map([...SHIPPED_TEMPLATES, ...rows].map((one) => [one.name, one])).values()];
}

/** A stored policy as it runs: see `withTemplate`. */
export async function runnable(tx: Transaction, policy: Policy): Promise<Policy> {
  const { sla } = policy;
  if (!sla) return policy;
  return withTemplate(policy, await findTemplate(tx, sla.template, sla.templateVersion));
}

/**
 * The policy as it is stored, with the version of its template. One that names no version stays on
 * that of `before`, so that applying the same file again never moves a service. Throws `PolicyError`.
 */
export async function pinTemplate(
  tx: Transaction,
  policy: Policy,
  before: Policy | null,
): Promise<Policy> {
  if (!policy.sla) return policy;
  const { template: name, templateVersion: named, ...rest } = policy.sla;
  const version =
    named ?? (before?.sla?.template === name ? before.sla.templateVersion : undefined);
  const template = await findTemplate(tx, name, version);
  if (!template) {
    const known = await newestTemplates(tx);
    const newest = known.find((one) => one.name === name);
    const names = known.map((one) => one.name).join(', ');
    throw new PolicyError([
      newest
        ? fieldIssue(
            ['sla', 'templateVersion'],
            `the newest version of ${name} is ${newest.version}`,
          )
        : fieldIssue(['sla', 'template'], `there is no template "${name}"; there are ${names}`),
    ]);
  }
  const sla = { template: name, templateVersion: template.version, ...rest };
  return checkTemplate({ ...policy, sla }, template);
}
