import { durationMs, type Drill, type DrillReport } from '@spillway/contracts';
import type { OpenedBreaker, StartDrill } from '@spillway/contracts';
import type { Drill as DrillRow } from '../database/generated/client';
import { fromText } from '../metrics/series/cell-text';
import { figuresOf } from './steady-state';
import type { Trace } from './trace';

export function toDrill(row: Omit<DrillRow, 'trace'>): Drill {
  const { environment, service, plan, startedAt, watchedAt, finished, ...stated } = row;
  const end = row.end as Drill['end'];
  return {
    ...(plan as StartDrill),
    ...stated,
    state: !end ? 'running' : finished ? 'finished' : 'recovering',
    startedAtMs: startedAt.getTime(),
    end,
    breakers: row.breakers as OpenedBreaker[],
  };
}

export function toReport({ trace, ...row }: DrillRow): DrillReport {
  const { before, during: text, after, points } = trace as Trace;
  const during = figuresOf(fromText(text));
  return { ...toDrill(row), before, during: during.calls > 0 ? during : null, after, points };
}

export const dueAtMs = (drill: Drill): number => drill.startedAtMs + durationMs(drill.for);
