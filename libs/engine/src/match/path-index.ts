import { compileGlob } from './glob';
import { normalizePath, segmentsOf } from './path';

class Node<T> {
  literals: Map<string, Node<T>> | undefined;
  globs: Map<string, { test: (segment: string) => boolean; node: Node<T> }> | undefined;
  parameter: Node<T> | undefined;
  /** Templates that end here, and those that take anything from here on. */
  readonly here: T[] = [];
  readonly below: T[] = [];

  child(segment: string): Node<T> {
    if (segment.startsWith(':') || segment === '*') return (this.parameter ??= new Node());
    if (segment.includes('*')) {
      const glob = (this.globs ??= new Map()).get(segment) ?? {
        test: compileGlob(segment),
        node: new Node(),
      };
      this.globs.set(segment, glob);
      return glob.node;
    }
    const node = (this.literals ??= new Map()).get(segment) ?? new Node();
    this.literals.set(segment, node);
    return node;
  }

  /** Visits matches for `path` from offset `from`, most specific first, until `visit` says stop. */
  walk(path: string, from: number, visit: (value: T) => boolean): boolean {
    if (from >= path.length) return this.here.some(visit) || this.below.some(visit);
    const slash = path.indexOf('/', from);
    const end = slash < 0 ? path.length : slash;
    if (this.literals || this.globs) {
      const segment = path.slice(from, end);
      if (this.literals?.get(segment)?.walk(path, end + 1, visit)) return true;
      for (const { test, node } of this.globs?.values() ?? []) {
        if (test(segment) && node.walk(path, end + 1, visit)) return true;
      }
    }
    return this.parameter?.walk(path, end + 1, visit) === true || this.below.some(visit);
  }
}

const stop = (): boolean => true;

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

  has(normalPath: string): boolean {
    return this.root.walk(normalPath, 1, stop);
  }

  /** The value of the most specific template that matches. */
  best(normalPath: string): T | undefined {
    let found: T | undefined;
    this.root.walk(normalPath, 1, (value) => ((found = value), true));
    return found;
  }

  /** Appends the value of every template that matches. */
  collect(normalPath: string, into: T[]): void {
    this.root.walk(normalPath, 1, (value) => (into.push(value), false));
  }
}
