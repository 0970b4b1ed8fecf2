import type { Verdict } from './checkers';
import { MB, median } from './checkers/memory';
import { groupBy, sum, type History } from './history';

const SHOWN_BREACHES = 3;
const SERIES_POINTS = 10;

function memorySeries({ memory }: History): string[] {
  return [...groupBy(memory, ({ process }) => process)].flatMap(([process, samples]) => {
    const size = Math.ceil(samples.length / SERIES_POINTS);
    const parts = Array.from({ length: Math.ceil(samples.length / size) }, (_, index) =>
      samples.slice(index * size, (index + 1) * size),
    );
    return (['heapBytes', 'rssBytes'] as const).map((figure) => {
      const series = parts.map((part) => (median(part, figure) / MB).toFixed(1).padStart(6));
      return `  ${`${process} ${figure === 'rssBytes' ? 'RSS' : 'heap'}`.padEnd(16)}${series.join(' ')}`;
    });
  });
}

export function summarize(history: History, verdicts: readonly Verdict[]): string {
  const { seed, atMs, plants } = history.run[0]!;
  const seconds = Math.round(((history.tick.at(-1)?.atMs ?? atMs) - atMs) / 1_000);
  const count = (events: { process: string }[]): number => groupBy(events, (e) => e.process).size;
  const kinds = groupBy(history.fault, ({ kind }) => kind).size;
  const calls = sum(history.calls.map(({ made }) => made)).toLocaleString('en');
  const kept = verdicts.filter(({ findings }) => findings.outcome === 'kept').length;
  return [
    `Seed ${seed}, ${Math.floor(seconds / 60)} min ${seconds % 60} s: ` +
      `${count(history.listen)} replicas, ${count(history.tick)} instances, ` +
      `${history.fault.length} faults of ${kinds} kinds, ${calls} limited calls.`,
    ...plants.map((name) => `Planted: ${name}`),
    ...verdicts.flatMap(({ promise, findings }, index) => {
      const { outcome, evidence, breaches, lacking } = findings;
      const more = breaches.length - SHOWN_BREACHES;
      return [
        `${index + 1}. ${promise}: ${outcome === 'kept' ? outcome : outcome.toUpperCase()}`,
        `   ${evidence.join('; ')}`,
        ...breaches.slice(0, SHOWN_BREACHES).map((breach) => `   Breach: ${breach}`),
        ...(more > 0 ? [`   and ${more} more`] : []),
        ...lacking.map((what) => `   Too little evidence: ${what}`),
      ];
    }),
    'Memory in MB from start to end, the heap after a full collection:',
    ...memorySeries(history),
    `${kept} of ${verdicts.length} promises kept.`,
  ].join('\n');
}
