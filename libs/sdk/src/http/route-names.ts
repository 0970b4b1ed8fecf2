import { LIMITS } from '@spillway/contracts';
import { PathIndex } from '@spillway/engine';

/** Half of the resources that an instance reports by name, which leaves room for the rest. */
export const MAX_LEARNED_ROUTES = LIMITS.resources / 2;
/** Under one name, a route is looked at for its first requests, and after that for a sample. */
const FIRST_LOOKS = 16;
const SAMPLE_EVERY = 1_024;

export interface PolicyRoutes {
  readonly routes: readonly { method: string; path: string }[];
}

export class RouteName {
  readonly #served = new WeakMap<object, number>();

  constructor(readonly resource: string) {}

  /** Whether to ask for the template of `route`, which just served a request of this name. */
  mayLearnFrom(route: object): boolean {
    const served = this.#served.get(route) ?? 0;
    this.#served.set(route, served + 1);
    return served < FIRST_LOOKS || served % SAMPLE_EVERY === 0;
  }
}

interface MethodNames {
  readonly index: PathIndex<RouteName>;
  readonly unmatched: RouteName;
}

/**
 * Names a request before its framework has routed it, by the most specific template of those in the
 * policy and those learned from finished requests. No name holds a part of a request's own path.
 */
export class RouteNames {
  readonly #learned = new Map<string, { method: string; path: string }>();
  readonly #byMethod = new Map<string, MethodNames>();
  #policyRoutes: PolicyRoutes['routes'] | undefined;

  constructor(private readonly policy: PolicyRoutes) {}

  nameOf(method: string, normalPath: string): RouteName {
    const { routes } = this.policy;
    if (routes !== this.#policyRoutes) {
      this.#policyRoutes = routes;
      this.#byMethod.clear();
    }
    const { index, unmatched } = this.#byMethod.get(method) ?? this.#build(method);
    return index.best(normalPath) ?? unmatched;
  }

  /** Gives the name, unless there is no room for it. */
  learn(method: string, path: string): string | undefined {
    const resource = `${method} ${path}`;
    if (this.#learned.has(resource)) return resource;
    const full = this.#learned.size >= MAX_LEARNED_ROUTES;
    if (full || resource.length > LIMITS.resourceNameLength) return undefined;
    this.#learned.set(resource, { method, path });
    this.#byMethod.get(method)?.index.add(path, new RouteName(resource));
    return resource;
  }

  #build(method: string): MethodNames {
    const index = new PathIndex<RouteName>();
    for (const route of [...this.policy.routes, ...this.#learned.values()]) {
      if (route.method !== method && route.method !== '*') continue;
      index.add(route.path, new RouteName(`${method} ${route.path}`));
    }
    const names = { index, unmatched: new RouteName(`${method} (unmatched)`) };
    this.#byMethod.set(method, names);
    return names;
  }
}
