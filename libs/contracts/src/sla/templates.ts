import { SLA_TERMS, type Sla, type SlaTemplate, type SlaTerms } from '../policy/sla';

/** Every server and SDK knows these. Policies are pinned to them, so they must never be edited here. */
export const SHIPPED_TEMPLATES: readonly SlaTemplate[] = [
  {
    name: 'core',
    version: 1,
    description: 'Services that customers wait for and that the business cannot do without.',
    terms: {
      p99: '200ms',
      availability: '99.95%',
      burstMultiple: 3,
      faultTolerance: 'high',
      onBreach: 'level-1',
      breachFor: '30s',
    },
  },
  {
    name: 'standard',
    version: 1,
    description: 'Services whose trouble is noticed, but stops no sale.',
    terms: {
      p99: '500ms',
      availability: '99.9%',
      burstMultiple: 2,
      faultTolerance: 'medium',
      onBreach: 'alert',
      breachFor: '1m',
    },
  },
  {
    name: 'background',
    version: 1,
    description: 'Jobs and internal tools, whose callers can wait or try again.',
    terms: {
      p99: '2s',
      availability: '99%',
      burstMultiple: 1.5,
      faultTolerance: 'low',
      onBreach: 'alert',
      breachFor: '5m',
    },
  },
];

export function shippedTemplate(name: string, version = 1): SlaTemplate | undefined {
  return SHIPPED_TEMPLATES.find((one) => one.name === name && one.version === version);
}

/**
 * The template's terms under the declaration's overrides. Undefined when they cannot be known: the
 * template is neither given nor shipped, and the overrides lack a term. In a snapshot they lack none.
 */
export function slaTerms(
  sla: Sla,
  template: Pick<SlaTemplate, 'terms'> | undefined = shippedTemplate(
    sla.template,
    sla.templateVersion,
  ),
): SlaTerms | undefined {
  const terms = SLA_TERMS.map((term) => [term, sla.overrides?.[term] ?? template?.terms[term]]);
  const isWhole = terms.every(([, value]) => value !== undefined);
  return isWhole ? (Object.fromEntries(terms) as SlaTerms) : undefined;
}
