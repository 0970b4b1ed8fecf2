import {
  describeDecision,
  circumstancesOf,
  factsOf,
  explainRequestSchema,
  explanationSchema,
  parseAttributes,
  serviceRefSchema,
  validateWith,
  type ExplainedRule,
  type Explanation,
} from '@spillway/contracts';
import { print, printJson } from './output';
import { rest } from './rest';

export interface ExplainOptions {
  environment: string;
  cost?: string;
  outbound?: boolean;
  json?: boolean;
}

function ruleLines(explained: ExplainedRule): string[] {
  const { rule, verdict, why } = explained;
  return [`  ${verdict.padEnd(9)}${rule}: ${why}`, `           ${factsOf(explained).join(', ')}`];
}

function linesOf(explanation: Explanation): string[] {
  const { rules, near } = explanation;
  return [
    describeDecision(explanation),
    circumstancesOf(explanation).join(', '),
    '',
    rules.length > 0 ? 'Rules that apply, in order:' : 'No rule applies.',
    ...rules.flatMap(ruleLines),
    ...(near.length > 0 ? ['', 'Rules that nearly apply:'] : []),
    ...near.map(({ rule, why }) => `  ${rule}: ${why}`),
  ];
}

export async function explain(
  service: string,
  resource: string,
  pairs: string[],
  { environment, cost = '1', outbound, json }: ExplainOptions,
): Promise<void> {
  validateWith(serviceRefSchema, { environment, service });
  const request = validateWith(explainRequestSchema, {
    resource,
    attributes: parseAttributes(pairs),
    cost: Number(cost),
    direction: outbound ? 'outbound' : 'inbound',
  });
  const path = `/environments/${environment}/services/${service}/explain`;
  const explanation = await rest(path, explanationSchema, request, { changes: false });
  if (json) return printJson(explanation);
  for (const line of linesOf(explanation)) print(line);
}
