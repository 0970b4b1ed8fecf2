import { Injectable } from '@nestjs/common';
import { OVERFLOW_RESOURCE, serviceId } from '@spillway/contracts';
import type { MapEdge, MapNode, ServiceMap, ServiceRef } from '@spillway/contracts';
import { covers, type Scope } from '../auth/principal';
import { Recent } from '../fleet/recent';
import { Ingest } from '../metrics/ingest';
import { Presence } from '../metrics/presence/presence';
import { entryOf } from '../metrics/series/groups';
import { Seconds } from '../metrics/series/seconds';
import { parseCallerName, seriesName } from '../metrics/series/series-name';
import { p99TargetMs } from '../metrics/series/tally';
import { inTurns } from '../metrics/turns';
import { Snapshots } from '../snapshots/snapshots';
import { Directory } from './directory';

/** Long enough that a quiet call has a latency most of the time. */
const WINDOW_MS = 6_000;
const MAX_DEPENDENCIES = 50;
const MAX_LISTED_RESOURCES = 10;
const WORST_FIRST = ['open', 'half-open', 'closed'] as const;
/** No service's name starts with it. */
const DEPENDENCY = '@';

/** Who calls what. All of it comes from memory, so it stays up while Postgres is down. */
@Injectable()
export class ServiceMaps {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly seconds: Seconds,
    private readonly presence: Presence,
    private readonly ingest: Ingest,
  ) {}

  async of(environment: string, scope: Scope): Promise<ServiceMap> {
    const atMs = await this.ingest.settle();
    const refs = this.snapshots
      .services()
      .filter((ref) => ref.environment === environment && covers(scope, ref));
    const callers = new Map(
      refs.map((ref) => [
        ref.service,
        this.seconds.read(serviceId(ref)).names('caller').map(parseCallerName),
      ]),
    );
    const directory = new Directory(callers);
    const nodes = new Map<string, MapNode>();
    const edges = new Map<string, MapEdge>();
    const giveWay = inTurns();
    for (const ref of refs) {
      const recent = new Recent(this.seconds.read(serviceId(ref)), atMs, WINDOW_MS);
      const target = p99TargetMs(this.snapshots.peek(ref)?.policy) ?? null;
      const { service: id } = ref;
      nodes.set(id, { id, name: id, kind: 'service', rates: recent.rates(), p99TargetMs: target });
      for (const edge of this.edgesFrom(ref, recent, directory)) {
        edges.set(`${id} ${edge.to}`, edge);
        if (edge.to.startsWith(DEPENDENCY)) nodes.set(edge.to, dependency(edge.to));
      }
      await giveWay();
    }
    // Anyone can send the header, so only the name of a known service is believed.
    for (const [to, seen] of callers) {
      for (const { caller: from } of seen.filter(({ caller }) => callers.has(caller))) {
        const unmeasured = { from, to, resources: [], rates: null, breaker: null };
        if (from !== to) entryOf(edges, `${from} ${to}`, () => unmeasured);
      }
    }
    return { atMs, nodes: [...nodes.values()], edges: [...edges.values()] };
  }

  private edgesFrom(ref: ServiceRef, recent: Recent, directory: Directory): MapEdge[] {
    const targets = new Map<string, string[]>();
    let dependencies = 0;
    for (const resource of this.seconds.read(serviceId(ref)).names('outbound').sort()) {
      const service = directory.serviceBehind(ref.service, resource);
      const isOther = service !== undefined && service !== ref.service;
      const to = isOther
        ? service
        : DEPENDENCY + (++dependencies > MAX_DEPENDENCIES ? OVERFLOW_RESOURCE : resource);
      entryOf(targets, to, () => []).push(resource);
    }
    const states = new Map<string, Set<string>>();
    for (const { breakers } of this.presence.members(ref)) {
      for (const { resource, state } of breakers) {
        entryOf(states, resource, () => new Set()).add(state);
      }
    }
    return [...targets].map(([to, resources]) => ({
      from: ref.service,
      to,
      resources: resources.slice(0, MAX_LISTED_RESOURCES),
      rates: recent.rates(resources.map((resource) => seriesName('outbound', resource))),
      breaker:
        WORST_FIRST.find((state) => resources.some((each) => states.get(each)?.has(state))) ?? null,
    }));
  }
}

function dependency(id: string): MapNode {
  const name = id.slice(DEPENDENCY.length);
  return { id, name, kind: 'dependency', rates: null, p99TargetMs: null };
}
