import type { Match } from '@spillway/contracts';
import { pathTemplate } from '../path-template';
import type { Entry } from '../translation';

export interface Target {
  match: Match;
  /** The attributes that tell a pattern's resources apart, since each has its own counter. */
  by: string[];
}

export const PASS_ORIGIN =
  'pass the caller as the attribute "origin"; without it the rule does not apply';

const WEB_RESOURCE = /^(?:(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS):)?(\/[^?#]*)$/i;
const LITERAL = /^(?:[^\\.*+?^$|()[\]{}]|\\[^\w*])*$/;

/** The same as a pattern with `*`, if `.*` is all that the regular expression uses. */
function patternOf(regex: string): string | undefined {
  const parts = regex.replace(/^\^|(?<!\\)\$$/g, '').split(/(?<!\\)\.\*/);
  if (!parts.every((part) => LITERAL.test(part))) return undefined;
  return parts.map((part) => part.replace(/\\(.)/g, '$1')).join('*');
}

/** The requests that a rule's `resource` stands for. Undefined, with a note, if no match can say. */
export function targetOf(
  rule: { resource: string; regex: boolean },
  entry: Entry,
): Target | undefined {
  const resource = rule.regex ? patternOf(rule.resource) : rule.resource;
  if (resource === undefined) {
    entry.note(undefined, 'is left out: of a regular expression, only ".*" can be translated');
    return undefined;
  }
  const by = rule.regex && resource.includes('*') ? ['resource'] : [];
  const [, method, path] = WEB_RESOURCE.exec(resource) ?? [];
  if (path === undefined) {
    if (!rule.regex && resource.includes('*')) entry.note('resource', '"*" now matches any text');
    return { match: { resource }, by };
  }
  const template = pathTemplate(path, (message) => entry.note('resource', message));
  const match = { ...(method && { method }), path: template };
  const star = by.length > 0 ? '; a "*" before its end covers one segment only' : '';
  entry.note('resource', `is read as the HTTP path ${match.path}, not as a name${star}`);
  return { match, by };
}

export function originsOf(list: string[], entry: Entry): string | string[] {
  entry.note('limitApp', PASS_ORIGIN);
  if (list.some((origin) => origin.includes('*')))
    entry.note('limitApp', '"*" now matches any text');
  return list.length === 1 ? list[0]! : list;
}

/** Sentinel applies only flow and authority rules by origin. */
export function noteIdleOrigin({ limitApp }: { limitApp: string }, entry: Entry): void {
  if (limitApp === 'default' || limitApp === '') return;
  entry.note('limitApp', 'is left out: this kind of rule applies to every origin, as in Sentinel');
}
