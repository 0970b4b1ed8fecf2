import type { Totals } from '@spillway/contracts';

/** Something that happened between two moments of the machine's wall clock. */
export interface Span {
  fromMs: number;
  toMs: number;
}

/** `process` is a place, such as `instance-2`. Each process that has filled it has its own `pid`. */
interface Own {
  process: string;
  pid: number;
  atMs: number;
}

/** What a counter showed to an admitted call. */
export interface Gauge {
  limit: number;
  remaining: number;
}

/** Everything that a run records, by `type`. The checkers read nothing else. */
export interface Events {
  // Written by the run.
  run: { seed: number; atMs: number; plants: string[] };
  fault: Span & { round: number; kind: string; target: string };
  /** `cause` is `none` for a process that the run did nothing to. */
  exit: Own & { cause: 'killed' | 'released' | 'none'; code: number | null; output: string };
  /** A released instance that was still running long after its own work had ended. */
  lingered: Own;
  /** The run waited for every instance to catch up, and stopped waiting at `toMs`. */
  lull: Span & { announcements: boolean };
  edit: Span & { marker: string; rule: string; status?: number; revision?: number };
  /** Each rule's `description`, which is the marker of the edit that wrote it. */
  revision: { revision: number; reason: string | null; budget: number; markers: Markers };
  audit: { revision: number | null; reason: string | null };
  figures: Totals & { replica: string; resource: string; round: number; calm: boolean };
  /** The seconds that have a point, for a service whose instances come and go. */
  points: Span & { secondsMs: number[] };
  /** Decisions without the store, as the server shows them for the last 15 minutes. */
  shown: Span & { withoutStore: number };
  knock: { route: string; credential: string; status: number; atMs: number };
  /** What Redis holds after a round. */
  keys: { count: number; withoutExpiry: string[] };
  /** A step of the run itself failed, so the history ends early. */
  abandoned: { why: string };

  // Written by instances, ten times a second.
  tick: Own & {
    phase: string;
    source: string;
    revision: number;
    connected: boolean;
    storeDown: boolean;
    /** Whether a call that the policy always denies was refused. */
    denied: boolean;
    /** The age in ticks of the oldest call that has no answer yet. */
    waitedTicks: number;
    /** A rule that is edited all the time, and the calls that it and a stricter rule both admitted. */
    budget?: Gauge & { admitted: number; refused: number };
    breakerOpen: boolean;
    queued: boolean;
    oneTimeKeys: number;
  };
  /** Calls made together under one rule. `withoutStore` is what the SDK reported meanwhile. */
  calls: Own & Span & { rule: string; made: number; admitted: number; withoutStore: boolean };
  /** An admission under a fleet-wide rule that is edited all the time. */
  spent: Own & Span & Gauge;
  began: Own & { resource: string };
  /** A finished call, whose latency lies between the two figures. */
  work: Own & { resource: string; failed: boolean; leastMs: number; mostMs: number };
  visit: Own & Span;

  // Written from inside replicas and instances, by the probe.
  memory: Own & { heapBytes: number; rssBytes: number };
  listen: Own & { address: string };
}

export type Markers = Record<string, string | undefined>;
export type EventType = keyof Events;
export type History = { [Type in EventType]: Events[Type][] };

// prettier-ignore
const TYPES = [
  'run', 'fault', 'exit', 'lingered', 'lull', 'edit', 'revision', 'audit', 'figures', 'points',
  'shown', 'knock', 'keys', 'abandoned', 'tick', 'calls', 'spent', 'began', 'work', 'visit', 'memory', 'listen',
] as const satisfies EventType[];

export function emptyHistory(): History {
  return Object.fromEntries(TYPES.map((type) => [type, []])) as unknown as History;
}

export function groupBy<T, Key>(items: readonly T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The events of each process that ever ran, in the order in which they were written. */
export function byLife<T extends Own>(events: readonly T[]): T[][] {
  return [...groupBy(events, ({ process, pid }) => `${process} ${pid}`).values()];
}

export const within = (atMs: number, { fromMs, toMs }: Span): boolean =>
  atMs >= fromMs && atMs <= toMs;

export const overlap = (a: Span, b: Span): boolean => a.fromMs <= b.toMs && b.fromMs <= a.toMs;

export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
