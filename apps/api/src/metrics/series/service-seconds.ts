import { LIMITS, OVERFLOW_RESOURCE } from '@spillway/contracts';
import type { Slice } from './batch';
import { sumTexts, type CellText } from './cell-text';
import { entryOf } from './groups';
import { parseSeriesName, seriesName, TOTAL, type SeriesKind } from './series-name';
import { SECOND_MS } from './time';

/** What V8 spends on a map entry and a string header, and on a map. */
const CELL_OVERHEAD_BYTES = 64;
const SECOND_OVERHEAD_BYTES = 256;

/** Twice a policy's rules, since old and new ones overlap after a change. Also bounds callers. */
const MAX_RULES = 2 * LIMITS.rules;
/** Likewise, for two groups in two directions. */
const MAX_GROUPS = 8 * LIMITS.experiments;

interface KnownSeries {
  series: string;
  lastSeenMs: number;
}

/** One service's series by the second, merged across its instances. */
export class ServiceSeconds {
  /** An estimate of the memory held. */
  bytes = 0;
  /** Seconds before this one have been let go. */
  keptFromMs = 0;
  newestMs: number | null = null;

  private readonly seconds = new Map<number, Map<string, CellText>>();
  private readonly known: Record<SeriesKind, Map<string, KnownSeries>> = {
    inbound: new Map(),
    outbound: new Map(),
    rule: new Map(),
    group: new Map(),
    cohorts: new Map(),
    caller: new Map(),
  };

  /** How many seconds it holds. */
  get length(): number {
    return this.seconds.size;
  }

  get isEmpty(): boolean {
    return this.seconds.size === 0;
  }

  /** The series that counts `name`: its own while there is room, else the overflow's. */
  admit(kind: SeriesKind, name: string, secondMs: number): string {
    const hasRoom = this.hasRoom(kind);
    return this.see(
      kind,
      hasRoom || this.known[kind].has(name) ? name : OVERFLOW_RESOURCE,
      secondMs,
    );
  }

  names(kind: SeriesKind): string[] {
    return [...this.known[kind].keys()];
  }

  /** Undefined if no instance reported in that second. */
  at(secondMs: number): ReadonlyMap<string, CellText> | undefined {
    return this.seconds.get(secondMs);
  }

  add({ secondMs, cells }: Slice): void {
    if (secondMs < this.keptFromMs) return;
    const second = entryOf(this.seconds, secondMs, () => {
      this.bytes += SECOND_OVERHEAD_BYTES;
      return new Map();
    });
    for (const [series, text] of cells) {
      const before = second.get(series);
      const after = before === undefined ? text : sumTexts([before, text]);
      second.set(this.intern(series, secondMs), after);
      this.bytes += sizeOf(after) - (before === undefined ? 0 : sizeOf(before));
    }
    this.newestMs = Math.max(this.newestMs ?? 0, secondMs);
  }

  dropOldest(): void {
    this.dropBefore(Math.min(...this.seconds.keys()) + SECOND_MS);
  }

  dropBefore(fromMs: number): void {
    this.keptFromMs = Math.max(this.keptFromMs, fromMs);
    this.expire(fromMs);
  }

  /** Unlike `dropBefore`, leaves no mark: the clock that chose `fromMs` may yet be set back. */
  expire(fromMs: number): void {
    for (const [secondMs, second] of this.seconds) {
      if (secondMs >= fromMs) continue;
      this.seconds.delete(secondMs);
      this.bytes -= SECOND_OVERHEAD_BYTES;
      for (const text of second.values()) this.bytes -= sizeOf(text);
    }
    for (const names of Object.values(this.known)) {
      for (const [name, { lastSeenMs }] of names) if (lastSeenMs < fromMs) names.delete(name);
    }
  }

  private hasRoom(kind: SeriesKind): boolean {
    const { inbound, outbound } = this.known;
    if (kind === 'inbound' || kind === 'outbound') {
      return inbound.size + outbound.size < LIMITS.resources;
    }
    return (
      this.known[kind].size < (kind === 'group' || kind === 'cohorts' ? MAX_GROUPS : MAX_RULES)
    );
  }

  /** One copy of a series' name serves all of its seconds. */
  private intern(series: string, secondMs: number): string {
    if (series === TOTAL) return TOTAL;
    const { kind, name } = parseSeriesName(series);
    return this.see(kind, name, secondMs);
  }

  private see(kind: SeriesKind, name: string, secondMs: number): string {
    let known = this.known[kind].get(name);
    if (!known) {
      known = { series: seriesName(kind, name), lastSeenMs: secondMs };
      this.known[kind].set(name, known);
    }
    if (secondMs > known.lastSeenMs) known.lastSeenMs = secondMs;
    return known.series;
  }
}

function sizeOf(text: CellText): number {
  return text.length + CELL_OVERHEAD_BYTES;
}
