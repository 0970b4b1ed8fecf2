import { canonicalJson, LIMITS, PolicyError, validatePolicy } from '@spillway/contracts';
import type { Policy, Rule } from '@spillway/contracts';
import { formatFinding, IMPORTERS, ImportError, type SourceFile } from '@spillway/importers';

export type Product = keyof typeof IMPORTERS;

export type Translated =
  | { problems: string[] }
  | {
      rules: Rule[];
      /** The service's policy with those rules in it. */
      after: Policy;
      /** The names of the service's own rules that they replace. */
      replaced: string[];
      untranslated: string[];
    };

const UTF8 = new TextDecoder('utf-8', { fatal: true });

export async function readSource(file: File): Promise<SourceFile> {
  if (file.size > LIMITS.policyBytes) {
    throw new Error(`${file.name} is past the limit of ${LIMITS.policyBytes / 2 ** 20} MB.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    return { name: file.name, text: UTF8.decode(bytes) };
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** Adds the files' rules to a policy. One of the same name is replaced, so a second import updates the first. */
export function translate(
  product: Product,
  files: readonly SourceFile[],
  policy: Policy,
  service: string,
): Translated {
  try {
    const imported = IMPORTERS[product](files);
    const { rules = [], service: domain } = imported.policy;
    const own = new Map((policy.rules ?? []).map((rule) => [rule.name, rule]));
    const replaced = rules
      .filter(
        (rule) => own.has(rule.name) && canonicalJson(own.get(rule.name)) !== canonicalJson(rule),
      )
      .map(({ name }) => name);
    for (const rule of rules) own.set(rule.name, rule);
    const untranslated = imported.untranslated.map(formatFinding);
    if (product === 'envoy' && domain !== service) {
      untranslated.unshift(
        `The domain is "${domain}". Envoy must send "${service}" to meet these rules.`,
      );
    }
    const after = validatePolicy({ ...policy, rules: [...own.values()] }, { forService: service });
    return { rules, after, replaced, untranslated };
  } catch (error) {
    if (!(error instanceof ImportError || error instanceof PolicyError)) throw error;
    return { problems: error.message.split('\n') };
  }
}
