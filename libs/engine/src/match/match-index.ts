import { canonicalAttribute, splitHttpResource, type Match } from '@spillway/contracts';
import type { Attributes } from '../decision';
import { textValues } from './compile-match';
import { detach } from './detach';
import { joined, NOTHING, PathIndex } from './path-index';
import { DERIVED_ATTRIBUTES, type Request } from './request';

export interface Route {
  readonly method: string;
  readonly path: string;
}

/** The path templates of which a request must fit one to satisfy `match`; none if it need not. */
export function routesOf(match: Match = {}): Route[] {
  const paths = textValues(match.path);
  if (paths.length > 0 && !paths.includes('*')) {
    const methods = match.method === undefined ? ['*'] : textValues(match.method);
    return paths.flatMap((path) => methods.map((method) => ({ method, path })));
  }
  const routes = textValues(match.resource).map(splitHttpResource);
  return routes.every((route) => route !== undefined) ? routes : [];
}

export function areLiterals(values: readonly string[]): boolean {
  return values.length > 0 && !values.some((value) => value.includes('*'));
}

export function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** Finds the few items whose match could hold for a request, without testing the others. */
export class MatchIndex<T> {
  private paths: PathIndex<T> | undefined = undefined;
  private readonly attributes: { name: string; byValue: Map<string, T[]> }[] = [];

  get empty(): boolean {
    return this.paths === undefined && this.attributes.length === 0;
  }

  /** False when `match` has nothing to look it up by, so that the caller must always test it. */
  add(match: Match, item: T): boolean {
    const templates = new Set(routesOf(match).map(({ path }) => path));
    const literal = Object.keys(match).find(
      (name) => !DERIVED_ATTRIBUTES.has(name) && areLiterals(textValues(match[name])),
    );
    if (literal !== undefined) {
      const name = detach(canonicalAttribute(literal));
      let index = this.attributes.find((known) => known.name === name);
      if (!index) this.attributes.push((index = { name, byValue: new Map() }));
      for (const value of new Set(textValues(match[literal]))) append(index.byValue, value, item);
      return true;
    }
    for (const template of templates) (this.paths ??= new PathIndex()).add(template, item);
    return templates.size > 0;
  }

  /** In no order, and an item may come more than once. */
  find(request: Request): readonly T[] {
    const path = this.paths && request.get('path');
    let found = path === undefined ? NOTHING : this.paths!.find(path);
    for (const { name, byValue } of this.attributes) {
      found = joined(found, byValue.get(request.get(name)!) ?? NOTHING);
    }
    return found;
  }

  /** True when these attributes alone certainly find nothing. */
  misses(attributes: Attributes | undefined): boolean {
    if (attributes == null) return true;
    if (this.paths !== undefined && attributes.path != null) return false;
    for (const { name, byValue } of this.attributes) {
      const value = attributes[name];
      if (typeof value === 'string' ? byValue.has(value) : value != null) return false;
    }
    return true;
  }
}
