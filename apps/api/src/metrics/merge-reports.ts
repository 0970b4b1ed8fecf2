import type { Report, ResourceReport, RuleReport } from '@spillway/contracts';
import type { Placement } from './gate';
import { SliceBuilder, type Batch, type Slice } from './series/batch';
import { emptyCell, GAUGES, sumCells, type Cell } from './series/cell';
import { toText } from './series/cell-text';
import type { Groups } from './series/groups';
import type { Seconds } from './series/seconds';
import {
  callerName,
  groupName,
  parseSeriesName,
  TOTAL,
  type SeriesKind,
} from './series/series-name';

export interface Arrival extends Placement {
  service: string;
  instance: string;
  report: Report;
}

/** `seconds` knows which names have a series of their own. */
export function mergeReports(arrivals: readonly Arrival[], seconds: Seconds): Batch {
  const builder = new SliceBuilder<Cell>();
  for (const { service, secondMs, again, report } of arrivals) {
    const known = seconds.open(service);
    const parts = builder.partsOf(service, secondMs);
    const add = (kind: SeriesKind, name: string, cell: Cell): void => {
      if (again) for (const gauge of GAUGES) cell[gauge] = 0;
      parts.add(known.admit(kind, name, secondMs), cell);
    };
    for (const seen of report.resources) add(seen.direction, seen.resource, resourceCell(seen));
    for (const seen of report.rules) add('rule', seen.rule, ruleCell(seen));
    for (const seen of report.callers ?? []) add('caller', callerName(seen), emptyCell());
    for (const seen of report.groups ?? []) {
      const name = groupName(seen.experiment, seen.group, seen.direction);
      add('group', name, resourceCell({ ...seen, inFlight: 0 }));
      add('cohorts', name, { ...emptyCell(), latency: seen.cohorts });
    }
  }
  return {
    slices: builder.build(withTotal),
    sequences: arrivals.map(({ instance, report }) => [instance, report.sequence]),
  };
}

function withTotal(parts: Groups<string, Cell>): Slice['cells'] {
  const inbound: Cell[] = [];
  const cells: Slice['cells'] = [];
  for (const [series, all] of parts) {
    const cell = sumCells(all);
    if (parseSeriesName(series).kind === 'inbound') inbound.push(cell);
    cells.push([series, toText(cell)]);
  }
  cells.push([TOTAL, toText({ ...sumCells(inbound), blamed: [] })]);
  return cells;
}

function resourceCell(report: Omit<ResourceReport, 'resource'>): Cell {
  const cell = emptyCell();
  cell.admitted = report.admitted;
  cell.refused = report.refused;
  cell.unavailable = report.unavailable;
  cell.errors = report.errors;
  cell.inFlight = report.inFlight;
  cell.blamed = report.refusedBy;
  cell.latency = report.latency;
  return cell;
}

function ruleCell(report: RuleReport): Cell {
  const cell = emptyCell();
  cell.passed = report.passed;
  cell.refused = report.refused;
  cell.shadowed = report.shadowed;
  cell.withoutStore = report.withoutStore;
  cell.evicted = report.evicted;
  cell.keys = report.keys;
  cell.held = report.held;
  cell.queued = report.queued;
  cell.limit = report.limit ?? 0;
  cell.blamed = report.topKeys;
  return cell;
}
