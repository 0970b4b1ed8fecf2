import { Injectable } from '@nestjs/common';
import type { Report } from '@spillway/contracts';
import { LRUCache } from 'lru-cache';
import type { Batch } from './series/batch';
import { floorTo, LATE_LIMIT_MS, SECOND_MS } from './series/time';

const MAX_INSTANCES = 100_000;

/** How far ahead of the server's clock an instance's idea of it may run. */
const EARLY_LIMIT_MS = 250;

/** Reports that follow each other faster than this are a backlog, not the present. */
const BACKLOG_GAP_MS = 500;

interface LastReport {
  sequence: number;
  secondMs?: number;
  receivedAtMs: number;
}

export interface Placement {
  secondMs: number;
  /** The instance has reported on this second before, so its gauges are already counted. */
  again: boolean;
}

/** Decides whether a report is new to this replica, and which second it belongs in. */
@Injectable()
export class Gate {
  private readonly last = new LRUCache<string, LastReport>({ max: MAX_INSTANCES });

  /** Undefined for a report that must not be counted. */
  place(instance: string, report: Report, nowMs: number): Placement | undefined {
    const last = this.last.get(instance);
    if (last && report.sequence <= last.sequence) return undefined;

    let secondMs: number | undefined = floorTo(report.secondMs, SECOND_MS);
    const justEndedMs = floorTo(nowMs, SECOND_MS) - SECOND_MS;
    if (secondMs > nowMs + EARLY_LIMIT_MS) {
      secondMs = justEndedMs;
    } else if (secondMs < nowMs - LATE_LIMIT_MS) {
      // A wrong clock is corrected. An old backlog, moved into one second, would be a false peak.
      const isBacklog = last && nowMs - last.receivedAtMs < BACKLOG_GAP_MS;
      secondMs = isBacklog ? undefined : justEndedMs;
    }
    this.last.set(instance, { sequence: report.sequence, secondMs, receivedAtMs: nowMs });
    return secondMs === undefined ? undefined : { secondMs, again: secondMs === last?.secondMs };
  }

  /** Takes note of reports that were counted before this process started. */
  remember(sequences: Batch['sequences']): void {
    for (const [instance, sequence] of sequences) {
      if (sequence > (this.last.get(instance)?.sequence ?? -1)) {
        this.last.set(instance, { sequence, receivedAtMs: 0 });
      }
    }
  }
}
