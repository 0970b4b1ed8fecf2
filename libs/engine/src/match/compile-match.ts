import { canonicalAttribute, listOf, splitHttpResource, type Match } from '@spillway/contracts';
import { compileRanges } from './address';
import { detach } from './detach';
import { compileGlob } from './glob';
import { PathIndex } from './path-index';
import type { Request } from './request';

export type Matcher = (request: Request) => boolean;

export function textValues(values: Match[string] | undefined): string[] {
  return listOf(values).map(String);
}

function compileValues(attribute: string, values: string[]): (value: string) => boolean {
  if (values.includes('*')) return () => true;
  if (attribute === 'ip') return compileRanges(values);
  if (attribute === 'path') {
    const paths = new PathIndex<true>();
    for (const template of values) paths.add(template, true);
    return (path) => paths.find(path).length > 0;
  }
  const literals = new Set(values);
  if (attribute === 'method' && literals.has('GET')) literals.add('HEAD');
  const globs = values.filter((value) => value.includes('*')).map(compileGlob);
  return (value) => literals.has(value) || globs.some((glob) => glob(value));
}

function compileAttribute(name: string, values: string[]): Matcher {
  const attribute = detach(canonicalAttribute(name));
  const test = compileValues(attribute, values);
  return (request) => {
    const value = request.get(attribute);
    return value !== undefined && test(value);
  };
}

/** `GET /orders/:id` tests method and path, so it holds whatever the adapter calls the route. */
function compileResource(values: string[]): Matcher {
  const routes = values.flatMap((value) => splitHttpResource(value) ?? []);
  const names = values.filter((value) => !splitHttpResource(value));
  const byName = names.length > 0 ? [compileAttribute('resource', names)] : [];
  return anyOf([...byName, ...routes.map(compileMatch)]);
}

function anyOf(matchers: Matcher[]): Matcher {
  if (matchers.length === 1) return matchers[0]!;
  return (request) => matchers.some((matches) => matches(request));
}

export function compileMatch(match: Match): Matcher {
  const matchers = Object.entries(match).map(([name, values]) =>
    name === 'resource'
      ? compileResource(textValues(values))
      : compileAttribute(name, textValues(values)),
  );
  if (matchers.length === 1) return matchers[0]!;
  return (request) => {
    for (const matches of matchers) if (!matches(request)) return false;
    return true;
  };
}

/** Holds when any of the matches does. */
export function compileMatches(matches: Match | readonly Match[] | undefined): Matcher {
  return anyOf(listOf(matches).map(compileMatch));
}
