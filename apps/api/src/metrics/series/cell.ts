import {
  addHistogram,
  HISTOGRAM_BUCKETS,
  packHistogram,
  type PackedHistogram,
} from '@spillway/contracts';

/** In the order in which they are stored: add new ones at the end. */
export const FIGURES = [
  'admitted',
  'refused',
  'errors',
  'inFlight',
  'unavailable',
  'passed',
  'shadowed',
  'withoutStore',
  'evicted',
  'keys',
  'held',
  'queued',
  'limit',
] as const;
export type Figures = Record<(typeof FIGURES)[number], number>;

/** Levels rather than events: they add up over instances, but not over time. */
export const GAUGES = ['inFlight', 'keys', 'held', 'queued', 'limit'] as const;

const MAX_BLAMED = 50;

/** One series over one span of time. */
export interface Cell extends Figures {
  /** Refusals by rule for a resource, and by key for a rule. */
  blamed: [name: string, refused: number][];
  latency: PackedHistogram;
}

export function emptyCell(): Cell {
  return {
    admitted: 0,
    refused: 0,
    errors: 0,
    inFlight: 0,
    unavailable: 0,
    passed: 0,
    shadowed: 0,
    withoutStore: 0,
    evicted: 0,
    keys: 0,
    held: 0,
    queued: 0,
    limit: 0,
    blamed: [],
    latency: [],
  };
}

/** Merges what different instances saw in the same second. */
export function sumCells(cells: readonly Cell[]): Cell {
  if (cells.length === 1) return { ...cells[0]!, blamed: mostBlamed(cells) };
  const sum = emptyCell();
  for (const figure of FIGURES) {
    let total = 0;
    for (const cell of cells) total += cell[figure];
    sum[figure] = total;
  }
  sum.blamed = mostBlamed(cells);
  sum.latency = mergedLatency(cells);
  return sum;
}

/** Merges different spans of time: counts add up, and a gauge gives its peak. */
export function spanCells(cells: readonly Cell[]): Cell {
  const span = sumCells(cells);
  for (const gauge of GAUGES) {
    span[gauge] = cells.reduce((peak, cell) => Math.max(peak, cell[gauge]), 0);
  }
  return span;
}

function mostBlamed(cells: readonly Cell[]): Cell['blamed'] {
  if (cells.every(({ blamed }) => blamed.length === 0)) return [];
  const totals = new Map<string, number>();
  for (const cell of cells) {
    for (const [name, refused] of cell.blamed) totals.set(name, (totals.get(name) ?? 0) + refused);
  }
  return [...totals].sort((a, b) => b[1] - a[1]).slice(0, MAX_BLAMED);
}

/** Shared, because allocating it would cost more than most merges do. */
const buckets = new Float64Array(HISTOGRAM_BUCKETS);

function mergedLatency(cells: readonly Cell[]): PackedHistogram {
  const timed = cells.filter((cell) => cell.latency.length > 0);
  if (timed.length <= 1) return timed[0]?.latency ?? [];
  let [from, to] = [HISTOGRAM_BUCKETS, 0];
  for (const { latency } of timed) {
    from = Math.min(from, latency[0]!);
    to = Math.max(to, latency[latency.length - 2]! + 1);
  }
  buckets.fill(0, from, to);
  for (const cell of timed) addHistogram(buckets, cell.latency);
  return packHistogram(buckets, from, to);
}
