import { Injectable } from '@nestjs/common';
import {
  GROUPS,
  serviceId,
  type Direction,
  type Group,
  type Metrics,
  type RuleMetrics,
  type ServiceRef,
} from '@spillway/contracts';
import { Rollups, type Span } from './archive/rollups';
import { Ingest } from './ingest';
import { spanCells, sumCells, type Cell } from './series/cell';
import { fromText } from './series/cell-text';
import { Groups } from './series/groups';
import { Seconds } from './series/seconds';
import { groupName, seriesName, TOTAL } from './series/series-name';
import {
  floorTo,
  HOUR_MS,
  MINUTE_MS,
  MINUTES_KEPT_MS,
  oldestSecondMs,
  SECOND_MS,
  SECONDS_KEPT_MS,
  settledUntilMs,
} from './series/time';
import { totalsOf } from './totals';

/** A long range reads this much from memory, which gives the roll-ups time to be complete. */
const FROM_MEMORY_MS = 10 * MINUTE_MS;
const TOP_KEYS = 20;

export interface Frame {
  fromMs: number;
  toMs: number;
  stepMs: number;
}

export interface GroupHistory extends Record<Group, Span[]> {
  frame: Frame;
  direction: Direction;
}

/** Answers what happened over a range, from memory and, beyond 15 minutes, from Postgres. */
@Injectable()
export class History {
  constructor(
    private readonly ingest: Ingest,
    private readonly seconds: Seconds,
    private readonly rollups: Rollups,
  ) {}

  async traffic(ref: ServiceRef, rangeMs: number, resource?: string): Promise<Metrics> {
    const series =
      resource === undefined
        ? [TOTAL]
        : [seriesName('inbound', resource), seriesName('outbound', resource)];
    const { frame, spans } = await this.read(serviceId(ref), series, rangeMs);
    return {
      ...frame,
      summary: totalsOf(merged(spans)),
      points: toPoints(frame, spans, totalsOf),
    };
  }

  async rule(ref: ServiceRef, rangeMs: number, rule: string): Promise<RuleMetrics> {
    const service = serviceId(ref);
    const series = [seriesName('rule', rule)];
    const { frame, spans } = await this.read(service, series, rangeMs);
    const recent = this.fromMemory(service, series, frame.fromMs);
    return {
      ...frame,
      points: toPoints(frame, spans, (cell) => {
        const { passed, refused, shadowed, withoutStore, evicted, held } = cell;
        return {
          passed,
          refused,
          shadowed,
          withoutStore,
          evicted,
          held,
          limit: cell.limit || undefined,
        };
      }),
      topKeys: merged(recent)
        .blamed.slice(0, TOP_KEYS)
        .map(([key, refused]) => ({ key, refused })),
    };
  }

  /**
   * An experiment's groups, in one direction so that a nested call never counts twice. Unless one is
   * given, that is inbound, or outbound when the range has no inbound call.
   */
  async groups(
    ref: ServiceRef,
    experiment: string,
    rangeMs: number,
    given?: Direction,
  ): Promise<GroupHistory> {
    const direction = given ?? 'inbound';
    const [control, treatment] = await Promise.all(
      GROUPS.map((group) => {
        const series = seriesName('group', groupName(experiment, group, direction));
        return this.read(serviceId(ref), [series], rangeMs);
      }),
    );
    const { frame } = control!;
    const history = { frame, direction, control: control!.spans, treatment: treatment!.spans };
    if (given || hasCalls(history)) return history;
    const outbound = await this.groups(ref, experiment, rangeMs, 'outbound');
    return hasCalls(outbound) ? outbound : history;
  }

  /** A group's counts by cohort, in each cell's `latency`. Only the last 15 minutes have them. */
  cohorts(
    ref: ServiceRef,
    experiment: string,
    group: Group,
    direction: Direction,
    fromMs: number,
  ): Span[] {
    const series = seriesName('cohorts', groupName(experiment, group, direction));
    return this.fromMemory(serviceId(ref), [series], fromMs);
  }

  /** The spans run past the frame's end, up to the newest report. */
  private async read(
    service: string,
    series: readonly string[],
    rangeMs: number,
  ): Promise<{ frame: Frame; spans: Span[] }> {
    const toMs = settledUntilMs(await this.ingest.settle());
    const stepMs = stepFor(rangeMs);
    const fromMs = floorTo(toMs - rangeMs, stepMs);
    const frame = { fromMs, toMs, stepMs };
    if (stepMs === SECOND_MS) return { frame, spans: this.fromMemory(service, series, fromMs) };

    // Each second is read from exactly one place: hours, then minutes, then memory.
    const { keptFromMs } = this.seconds.read(service);
    const secondsFromMs = floorTo(
      Math.max(toMs - FROM_MEMORY_MS, keptFromMs + MINUTE_MS - 1),
      MINUTE_MS,
    );
    const minutesFromMs = stepMs === HOUR_MS ? floorTo(secondsFromMs, HOUR_MS) : fromMs;
    const recent = this.fromMemory(service, series, secondsFromMs);
    const stored = await Promise.all(
      [
        { stepMs: HOUR_MS, fromMs, toMs: minutesFromMs },
        { stepMs: MINUTE_MS, fromMs: minutesFromMs, toMs: secondsFromMs },
      ].map((range) => this.rollups.read(service, series, range)),
    );
    return { frame, spans: [...stored.flat(), ...recent] };
  }

  private fromMemory(service: string, series: readonly string[], fromMs: number): Span[] {
    const seconds = this.seconds.read(service);
    const nowMs = Date.now();
    const spans: Span[] = [];
    const firstMs = Math.max(fromMs, oldestSecondMs(nowMs - SECOND_MS));
    for (let atMs = firstMs; atMs <= nowMs + SECOND_MS; atMs += SECOND_MS) {
      const second = seconds.at(atMs);
      if (!second) continue;
      const cells = series.flatMap((name) => second.get(name) ?? []).map(fromText);
      spans.push({ atMs, seconds: 1, cells: cells.length > 1 ? [sumCells(cells)] : cells });
    }
    return spans;
  }
}

/** The finest step that is kept so far back and that a chart has room for. */
function stepFor(rangeMs: number): number {
  if (rangeMs <= SECONDS_KEPT_MS) return SECOND_MS;
  if (rangeMs <= 12 * HOUR_MS) return MINUTE_MS;
  return rangeMs <= MINUTES_KEPT_MS ? 5 * MINUTE_MS : HOUR_MS;
}

function hasCalls(history: GroupHistory): boolean {
  return GROUPS.some((group) => history[group].some(({ cells }) => cells.length > 0));
}

export function merged(spans: readonly Span[]): Cell {
  return spanCells(spans.flatMap((span) => span.cells));
}

export function toPoints<T>(
  { toMs, stepMs }: Frame,
  spans: readonly Span[],
  describe: (cell: Cell) => T,
): (T & { atMs: number; seconds: number })[] {
  const steps = new Groups<number, Span>();
  for (const span of spans) if (span.atMs < toMs) steps.add(floorTo(span.atMs, stepMs), span);
  return [...steps].map(([atMs, own]) => ({
    atMs,
    seconds: own.reduce((sum, span) => sum + span.seconds, 0),
    ...describe(merged(own)),
  }));
}
