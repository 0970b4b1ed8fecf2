import { canonicalJson, spanOf } from '@spillway/contracts';
import type { Schedule, ServiceSchedules, Span } from '@spillway/contracts';

export interface Entry {
  key: string;
  schedule: Schedule;
  /** Those that have it, to the letter. */
  services: string[];
  span: Span | undefined;
  phase: 'now' | 'next' | 'over';
}

export function schedulesPath(environment: string): string {
  return `/environments/${encodeURIComponent(environment)}/schedules`;
}

/** One entry for a schedule that several services share, by when it starts. */
export function entriesOf(listed: readonly ServiceSchedules[], nowMs: number): Entry[] {
  const entries = new Map<string, Entry>();
  for (const { service, schedules } of listed) {
    for (const schedule of schedules) {
      const key = canonicalJson(schedule);
      if (!entries.has(key)) {
        const span = spanOf(schedule, nowMs);
        const phase = !span ? 'over' : span.fromMs <= nowMs ? 'now' : 'next';
        entries.set(key, { key, schedule, services: [], span, phase });
      }
      entries.get(key)!.services.push(service);
    }
  }
  return [...entries.values()].sort((a, b) => (a.span?.fromMs ?? 0) - (b.span?.fromMs ?? 0));
}
