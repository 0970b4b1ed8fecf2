import { compileGlob } from './glob';
import { normalizePath, segmentsOf } from './path';

const SLASH = '/'.charCodeAt(0);

/** A segment is found by a hash made while scanning for its end, so none is ever cut from the path. */
function nextHash(hash: number, code: number): number {
  return (Math.imul(hash, 31) + code) & 0x3fffffff;
}

class Node<T> {
  literals: Map<number, Node<T>[]> | undefined = undefined;
  globs: { test: (segment: string) => boolean; node: Node<T> }[] | undefined = undefined;
  parameter: Node<T> | undefined = undefined;
  /** Templates that end here, and those that take anything from here on. */
  readonly here: T[] = [];
  readonly below: T[] = [];

  constructor(readonly segment = '') {}

  child(segment: string): Node<T> {
    if (segment.startsWith(':') || segment === '*') return (this.parameter ??= new Node());
    const fresh = new Node<T>(segment);
    if (segment.includes('*')) {
      const known = (this.globs ??= []).find(({ node }) => node.segment === segment);
      if (!known) this.globs.push({ test: compileGlob(segment), node: fresh });
      return known?.node ?? fresh;
    }
    const hash = segment.split('').reduce((hash, unit) => nextHash(hash, unit.charCodeAt(0)), 0);
    const alike = (this.literals ??= new Map<number, Node<T>[]>()).get(hash) ?? [];
    const known = alike.find((node) => node.segment === segment);
    if (!known) this.literals.set(hash, [...alike, fresh]);
    return known ?? fresh;
  }

  /** Several times quicker than `startsWith` on text this short. */
  private is(path: string, from: number, end: number): boolean {
    const { segment } = this;
    if (segment.length !== end - from) return false;
    for (let i = 0; i < segment.length; i++) {
      if (segment.charCodeAt(i) !== path.charCodeAt(from + i)) return false;
    }
    return true;
  }

  /** Appends the matches for `path` from offset `from` to `found`, most specific first. */
  walk(path: string, from: number, found: readonly T[]): readonly T[] {
    if (from >= path.length) return joined(joined(found, this.here), this.below);
    let end = from;
    let hash = 0;
    for (; end < path.length; end++) {
      const code = path.charCodeAt(end);
      if (code === SLASH) break;
      hash = nextHash(hash, code);
    }
    const alike = this.literals?.get(hash);
    for (let i = 0; alike !== undefined && i < alike.length; i++) {
      const node = alike[i]!;
      const same = node.is(path, from, end);
      if (same) found = node.walk(path, end + 1, found);
    }
    if (this.globs) {
      for (const { test, node } of this.globs) {
        if (test(path.slice(from, end))) found = node.walk(path, end + 1, found);
      }
    }
    if (this.parameter) found = this.parameter.walk(path, end + 1, found);
    return joined(found, this.below);
  }
}

export const NOTHING: readonly never[] = [];

/** Both lists in one, with no copy when either is empty. */
export function joined<T>(first: readonly T[], second: readonly T[]): readonly T[] {
  if (second.length === 0) return first;
  return first.length === 0 ? second : first.concat(second);
}

/**
 * Path templates in a tree of segments, so a look-up costs the same for one as for a thousand.
 * `:name` or `*` takes one segment. A `*` at the end takes the rest, or nothing: `/api/*` has `/api`.
 */
export class PathIndex<T> {
  private readonly root = new Node<T>();

  add(template: string, value: T): void {
    const segments = segmentsOf(normalizePath(template));
    const open = segments.at(-1)?.endsWith('*');
    if (segments.at(-1) === '*') segments.pop();
    const node = segments.reduce((parent, segment) => parent.child(segment), this.root);
    (open ? node.below : node.here).push(value);
  }

  /** The value of every template that matches, most specific first. */
  find(normalPath: string): readonly T[] {
    return this.root.walk(normalPath, 1, NOTHING);
  }

  best(normalPath: string): T | undefined {
    return this.find(normalPath)[0];
  }
}
