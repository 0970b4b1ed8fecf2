import { PathIndex } from '@spillway/engine';
import { MAX_LEARNED_ROUTES, type RouteNames } from './route-names';
import { templatesOf } from './templates';

/** Names the requests of a framework that routes first, without reading their paths. */
export class KnownRoutes {
  /** By pattern, then by method. Null where the path decides. */
  readonly #resources = new Map<string, Map<string, string | null>>();

  constructor(
    private readonly names: RouteNames,
    private readonly probes: ReadonlySet<string>,
  ) {}

  /** Undefined when the path has to be read: the pattern has optional parts, or takes a probe. */
  resourceOf(method: string, pattern: string): string | undefined {
    const known = this.#resources.get(pattern)?.get(method);
    return (known === undefined ? this.#add(method, pattern) : known) ?? undefined;
  }

  #add(method: string, pattern: string): string | null {
    const byMethod = this.#resources.get(pattern) ?? new Map<string, string | null>();
    if (byMethod.size === 0 && this.#resources.size >= MAX_LEARNED_ROUTES) return null;
    const templates = templatesOf(pattern);
    const learned = templates.map((template) => this.names.learn(method, template));
    const index = new PathIndex<true>();
    for (const template of templates) index.add(template, true);
    const takesProbe = [...this.probes].some((probe) => index.best(probe));
    const resource = learned.length === 1 && !takesProbe ? (learned[0] ?? null) : null;
    this.#resources.set(pattern, byMethod.set(method, resource));
    return resource;
  }
}
