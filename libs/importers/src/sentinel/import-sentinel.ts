import { fieldIssue } from '@spillway/contracts';
import { locate } from '../locate';
import { ImportError, type Imported, type SourceFile } from '../result';
import { nameFrom } from '../rule-names';
import { noteUnknown, Translation } from '../translation';
import { translateAuthority, translateDegrade, translateSystem } from './guards';
import { namesOrigin, translateFlow, translateParameter } from './limits';
import { readItems, type Item } from './read';
import { BOOKKEEPING, SCHEMAS } from './schemas';

/** The application that a dashboard's export names. */
function serviceOf(items: readonly Item[]): string | undefined {
  const named = items.filter(({ app }) => typeof app === 'string' && app !== '');
  const app = named[0]?.app as string | undefined;
  const other = named.find((item) => item.app !== app);
  if (!other) return app && nameFrom(app);
  const message = `is not "${app}", and a policy is for one service; import each app by itself`;
  throw new ImportError(locate(other.file, [fieldIssue([other.at[0]!, 'app'], message)]));
}

/** For each resource, the origins that its flow rules name. `other` stands for the rest. */
function namedOrigins(items: readonly Item[]): Map<string, Set<string>> {
  const origins = new Map<string, Set<string>>();
  for (const { kind, rule } of items) {
    if (kind !== 'flow' || !namesOrigin(rule)) continue;
    origins.set(rule.resource, (origins.get(rule.resource) ?? new Set()).add(rule.limitApp));
  }
  return origins;
}

/** Translates the flow, degrade, parameter, system and authority rules of one application. */
export function importSentinel(files: readonly SourceFile[]): Imported {
  const items = files.flatMap(readItems);
  const origins = namedOrigins(items);
  const translation = new Translation();
  for (const { file, at, kind, rule } of items) {
    const entry = translation.entry(file, at);
    if (kind === 'gateway') {
      entry.note(undefined, 'is left out: gateway rules are not translated');
      continue;
    }
    noteUnknown(entry, rule, [...Object.keys(SCHEMAS[kind].shape), ...BOOKKEEPING]);
    if (kind === 'flow') translateFlow(rule, entry, [...(origins.get(rule.resource) ?? [])]);
    else if (kind === 'parameter') translateParameter(rule, entry);
    else if (kind === 'degrade') translateDegrade(rule, entry);
    else if (kind === 'authority') translateAuthority(rule, entry);
    else translateSystem(rule, entry);
  }
  return translation.finish(files, serviceOf(items));
}
