import {
  bucketOf,
  mergeHistograms,
  type Report,
  type ResourceReport,
  type RuleReport,
} from '@spillway/contracts';
import { onTestFinished, vi } from 'vitest';

export const ref = (service: string, environment = 'default') => ({ environment, service });

export function histogramOf(latenciesMs: number[]) {
  return mergeHistograms(latenciesMs.map((ms) => [bucketOf(ms), 1]));
}

export function resource(name: string, figures: Partial<ResourceReport> = {}): ResourceReport {
  const none = { admitted: 0, refused: 0, unavailable: 0, errors: 0, inFlight: 0 };
  return { resource: name, direction: 'inbound', ...none, refusedBy: [], latency: [], ...figures };
}

export function rule(name: string, figures: Partial<RuleReport> = {}): RuleReport {
  const counts = { passed: 0, refused: 0, shadowed: 0, withoutStore: 0, evicted: 0 };
  return { rule: name, ...counts, keys: 0, held: 0, queued: 0, topKeys: [], ...figures };
}

export function report(sequence: number, secondMs: number, rest: Partial<Report> = {}): Report {
  const idle = { resources: [], rules: [], breakers: [], cpu: 0, eventLoopDelayMs: 0 };
  return { sequence, secondMs, ...idle, ...rest };
}

export const admitted = (count: number) => ({
  resources: [resource('GET /', { admitted: count })],
});

/** Holds the wall clock still for one test, `offsetMs` into the current hour. Timers run on. */
export function holdClock(offsetMs = 600_500) {
  let nowMs = Math.floor(Date.now() / 3_600_000) * 3_600_000 + offsetMs;
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => nowMs);
  onTestFinished(() => spy.mockRestore());
  return {
    advance: (ms: number) => void (nowMs += ms),
    /** The start of the second that ended last, or of one `before` it. */
    second: (before = 0) => (Math.floor(nowMs / 1_000) - 1 - before) * 1_000,
  };
}
