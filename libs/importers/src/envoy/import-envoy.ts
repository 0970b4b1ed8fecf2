import {
  fieldIssue,
  formatIssue,
  LIMITS,
  nameSchema,
  PolicyError,
  validatePolicy,
  validateRule,
  type FieldIssue,
  type Rule,
} from '@spillway/contracts';
import { locate } from '../locate';
import { ImportError, inFile, type Imported, type SourceFile } from '../result';
import { nameFrom, RuleNames } from '../rule-names';
import { parseConfig, type Config } from './config';
import { pathsOf, type Path } from './paths';
import { ruleOf } from './rules';

const BY_VALUE = 'is left out: metrics are kept for each rule, with the keys that it refuses most';
const NO_METADATA = 'is left out: answers carry no dynamic metadata';

function refuse(message: string): never {
  throw new PolicyError([fieldIssue([], message)]);
}

function* leftOut({ descriptor, at }: Path, limitNames: Set<unknown>): Generator<FieldIssue> {
  const { rate_limit: limit } = descriptor;
  for (const field of ['detailed_metric', 'value_to_metric'] as const) {
    if (descriptor[field]) yield fieldIssue([...at, field], BY_VALUE);
  }
  if (descriptor.metadata) yield fieldIssue([...at, 'metadata'], NO_METADATA);
  if (limit?.metadata) yield fieldIssue([...at, 'rate_limit', 'metadata'], NO_METADATA);
  if (limit?.unit && limit.requests_per_unit == null) {
    const message = 'is missing, so this refuses every request, as it does in Envoy';
    yield fieldIssue([...at, 'rate_limit', 'requests_per_unit'], message);
  }
  for (const [index, { name }] of (limit?.replaces ?? []).entries()) {
    if (limitNames.has(name)) continue;
    const place = [...at, 'rate_limit', 'replaces', index];
    yield fieldIssue(place, `is left out: no limit is named "${name}"`);
  }
}

/** For each name in a `replaces`, the descriptors that have it there. */
function replacersOf(paths: readonly Path[]): Map<unknown, Path[]> {
  const replacers = new Map<unknown, Path[]>();
  for (const path of paths) {
    for (const name of new Set(path.descriptor.rate_limit?.replaces?.map(({ name }) => name))) {
      if (!replacers.get(name)?.push(path)) replacers.set(name, [path]);
    }
  }
  return replacers;
}

function rulesOf(paths: readonly Path[], issues: FieldIssue[]): Rule[] {
  const limited = paths.filter(({ descriptor: { rate_limit } }) => rate_limit?.unit);
  if (limited.length > LIMITS.rules) {
    refuse(`${limited.length} limits are past the limit of ${LIMITS.rules} rules in a policy`);
  }
  const replacers = replacersOf(paths);
  const names = new RuleNames();
  let bytes = 0;
  return limited.flatMap((path) => {
    const rule = ruleOf(path, replacers.get(path.descriptor.rate_limit!.name) ?? [], names);
    // Exceptions are repeated in every rule below them, so a small file can make a vast policy.
    if ((bytes += JSON.stringify(rule).length) > LIMITS.policyBytes) {
      refuse(`its policy would be past the limit of ${LIMITS.policyBytes / 2 ** 20} MB`);
    }
    try {
      return validateRule(rule);
    } catch (error) {
      if (!(error instanceof PolicyError)) throw error;
      const why = `is left out, as no rule can hold it (${formatIssue(error.issues[0]!)})`;
      issues.push(fieldIssue([...path.at, 'rate_limit'], why));
      return [];
    }
  });
}

function translate(file: SourceFile, { domain, descriptors }: Config): Imported {
  const issues: FieldIssue[] = [];
  const service = nameSchema.safeParse(domain).data ?? nameFrom(domain);
  if (service !== domain) {
    const advice = `cannot name a service, so this one is "${service}"; give Envoy that domain`;
    issues.push(fieldIssue(['domain'], advice));
  }
  const paths = [...pathsOf(descriptors)];
  const limitNames = new Set(paths.map(({ descriptor }) => descriptor.rate_limit?.name));
  for (const path of paths) issues.push(...leftOut(path, limitNames));
  const rules = rulesOf(paths, issues);
  return {
    policy: validatePolicy({ version: 1, service, rules }, { forService: service }),
    untranslated: locate(file, issues).sort((a, b) => a.line! - b.line!),
  };
}

/** Translates a configuration of envoyproxy/ratelimit. Its domain becomes the service. */
export function importEnvoy(files: readonly SourceFile[]): Imported {
  const configs = files.map((file) => inFile(file.name, () => parseConfig(file.text)));
  const [file, other] = files;
  if (!file) throw new RangeError('There is no file to import');
  if (!other) return inFile(file.name, () => translate(file, configs[0]!));
  const { domain } = configs[0]!;
  const message =
    configs[1]!.domain === domain
      ? `"${domain}" is also the domain of ${file.name}`
      : `is not "${domain}", and a policy is for one service; import each file by itself`;
  throw new ImportError(locate(other, [fieldIssue(['domain'], message)]));
}
