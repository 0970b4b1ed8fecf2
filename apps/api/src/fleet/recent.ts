import type { Fleet, Rates, ResourceStatus, RuleStatus } from '@spillway/contracts';
import { emptyCell, GAUGES, sumCells, type Cell } from '../metrics/series/cell';
import { fromText, withoutLatency, type CellText } from '../metrics/series/cell-text';
import { seriesName, TOTAL } from '../metrics/series/series-name';
import type { ServiceSeconds } from '../metrics/series/service-seconds';
import { SECOND_MS, settledUntilMs } from '../metrics/series/time';
import { totalsOf } from '../metrics/totals';

const WINDOW_MS = 3 * SECOND_MS;
const TREND_STEPS = 20;

type Second = ReadonlyMap<string, CellText>;

type Counts = Pick<Cell, 'admitted' | 'refused'> & { text: CellText };

/** Every view of the fleet reads each service's last minute. A late report changes the text. */
const knownCounts = new WeakMap<Second, Counts>();

function countsOf(second: Second): Counts {
  const text = second.get(TOTAL)!;
  let counts = knownCounts.get(second);
  if (counts?.text !== text) {
    const { admitted, refused } = withoutLatency(text);
    knownCounts.set(second, (counts = { text, admitted, refused }));
  }
  return counts;
}

/** A service's last few seconds, as rates. A second without reports does not lower them. */
export class Recent {
  private readonly untilMs: number;
  private readonly window: Second[];

  constructor(
    private readonly seconds: ServiceSeconds,
    nowMs: number,
    private readonly windowMs = WINDOW_MS,
  ) {
    this.untilMs = settledUntilMs(nowMs);
    this.window = this.windowUntil(this.untilMs);
  }

  /** Of the service's inbound calls, or else of `series` together. */
  rates(series: readonly string[] = [TOTAL]): Rates | null {
    if (this.window.length === 0) return null;
    return this.ratesOf(sumCells(series.map((name) => this.cell(name))));
  }

  resources(): ResourceStatus[] {
    return (['inbound', 'outbound'] as const).flatMap((direction) =>
      this.seconds.names(direction).map((resource) => {
        const cell = this.cell(seriesName(direction, resource));
        const refusedBy = cell.blamed.map(([rule, count]) => ({ rule, perS: this.perS(count) }));
        return { resource, direction, ...this.ratesOf(cell), refusedBy };
      }),
    );
  }

  rules(): RuleStatus[] {
    return this.seconds.names('rule').map((rule) => {
      const cell = this.cell(seriesName('rule', rule));
      return {
        rule,
        passedPerS: this.perS(cell.passed),
        refusedPerS: this.perS(cell.refused),
        shadowedPerS: this.perS(cell.shadowed),
        withoutStorePerS: this.perS(cell.withoutStore),
        evictedPerS: this.perS(cell.evicted),
        keys: cell.keys,
        held: cell.held,
        queued: cell.queued,
        limit: cell.limit || undefined,
      };
    });
  }

  trend(): Fleet['services'][number]['trend'] {
    return Array.from({ length: TREND_STEPS }, (_, step) => {
      const window = this.windowUntil(this.untilMs - (TREND_STEPS - 1 - step) * this.windowMs);
      if (window.length === 0) return null;
      let [admitted, refused] = [0, 0];
      for (const second of window) {
        const counts = countsOf(second);
        admitted += counts.admitted;
        refused += counts.refused;
      }
      return [admitted / window.length, refused / window.length];
    });
  }

  private windowUntil(untilMs: number): Second[] {
    const window: Second[] = [];
    for (let atMs = untilMs - this.windowMs; atMs < untilMs; atMs += SECOND_MS) {
      const second = this.seconds.at(atMs);
      if (second) window.push(second);
    }
    return window;
  }

  /** Counts over the window, and gauges as they stood in its last second. */
  private cell(series: string): Cell {
    const cells = this.window.map((second) => {
      const text = second.get(series);
      return text === undefined ? emptyCell() : fromText(text);
    });
    const sum = sumCells(cells);
    for (const gauge of GAUGES) sum[gauge] = cells.at(-1)?.[gauge] ?? 0;
    return sum;
  }

  private ratesOf(cell: Cell): Rates {
    const { admitted, refused, errors, ...quantiles } = totalsOf(cell);
    return {
      admittedPerS: this.perS(admitted),
      refusedPerS: this.perS(refused),
      errorsPerS: this.perS(errors),
      ...quantiles,
      inFlight: cell.inFlight,
    };
  }

  private perS(count: number): number {
    return count / Math.max(1, this.window.length);
  }
}
