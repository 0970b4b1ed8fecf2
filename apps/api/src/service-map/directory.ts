import type { CallerReport } from '@spillway/contracts';
import { entryOf } from '../metrics/series/groups';

/** `orders`, or `orders.….` and a suffix that no public host has; with or without a port. */
const PRIVATE_HOST = /^([\w-]+)(?:(?:\.[\w-]+)*\.(?:svc|local|internal|consul))?(?::\d+)?$/;
/** `orders/create`, `orders:create`, `orders create`. */
const PREFIXED = /^([^/: ]+)[/: ]/;

/** Tells which service an outbound resource stands for. */
export class Directory {
  private readonly byLowerCase = new Map<string, string>();
  /** By caller and host: the services that were reached so. */
  private readonly reached = new Map<string, Set<string>>();

  /** `callers` has each service, and who it says has called it. */
  constructor(private readonly callers: ReadonlyMap<string, readonly CallerReport[]>) {
    for (const [service, seen] of callers) {
      this.byLowerCase.set(service.toLowerCase(), service);
      for (const { caller, host } of seen) {
        entryOf(this.reached, `${caller} ${host}`, () => new Set()).add(service);
      }
    }
  }

  /** Undefined for a dependency, and for a host that leads to several services, as a gateway does. */
  serviceBehind(caller: string, resource: string): string | undefined {
    if (this.callers.has(resource)) return resource;
    const name = resource.toLowerCase();
    const [first, second] = this.reached.get(`${caller} ${name}`) ?? [];
    if (first && !second) return first;
    const [, stem = name] = PRIVATE_HOST.exec(name) ?? PREFIXED.exec(name) ?? [];
    return this.byLowerCase.get(stem);
  }
}
