import { byLife, sum, type Events } from '../history';
import type { Checker } from './verdict';

type Sample = Events['memory'];

export const MB = 2 ** 20;
const MINUTE_MS = 60_000;
/** A replica keeps 15 minutes of seconds by design. An instance only has code to compile. */
const FILLING_MS = { replica: 15.5 * MINUTE_MS, instance: 5 * MINUTE_MS };
/** The least time after that in which a series can be called flat. */
const FLAT_SPAN_MS = 3 * MINUTE_MS;
/** RSS also moves with the allocator and the size of the young generation. */
const FLAT = { heapBytes: 1 * MB, rssBytes: 16 * MB };
/** What a process that is still filling may gain: at once, and for each minute. */
const FILLING = { heapBytes: 12 * MB, perMinute: 2 * MB };

export function median(samples: readonly Sample[], figure: keyof typeof FLAT): number {
  return samples.map((one) => one[figure]).sort((a, b) => a - b)[samples.length >> 1]!;
}

/** From the first third to the last, by medians, which a backlog during one fault cannot move. */
function growth(samples: readonly Sample[], figure: keyof typeof FLAT): number {
  const third = Math.ceil(samples.length / 3);
  return median(samples.slice(-third), figure) - median(samples.slice(0, third), figure);
}

const spanOf = (samples: readonly Sample[]): number => samples.at(-1)!.atMs - samples[0]!.atMs;
const signed = (bytes: number): string => `${bytes < 0 ? '' : '+'}${(bytes / MB).toFixed(1)} MB`;

export const checkMemory: Checker = ({ memory, tick, keys }, findings) => {
  findings.saw(sum(byLife(tick).map((life) => life.at(-1)!.oneTimeKeys)), 'one-time keys', 500);
  findings.saw(sum(keys.map(({ count }) => count)), 'Redis keys checked for an expiry');
  for (const key of new Set(keys.flatMap(({ withoutExpiry }) => withoutExpiry))) {
    findings.breach(`${key} has no expiry in Redis`);
  }
  for (const kind of ['replica', 'instance'] as const) {
    const samples = memory.filter(({ process }) => process === `${kind}-0`);
    if (samples.length < 6) {
      findings.saw(samples.length, `samples of the ${kind}`, 6);
      continue;
    }
    const gained = growth(samples, 'heapBytes');
    const minutes = Math.min(spanOf(samples), FILLING_MS[kind]) / MINUTE_MS;
    if (gained > FILLING.heapBytes + FILLING.perMinute * minutes) {
      findings.breach(`the ${kind}'s heap grew ${signed(gained)}, more than its caches explain`);
    }
    const full = samples.filter(({ atMs }) => atMs - samples[0]!.atMs >= FILLING_MS[kind]);
    if (full.length === 0 || spanOf(full) < FLAT_SPAN_MS) {
      findings.evidence.push(`${kind} heap ${signed(gained)}, too short a run to call it flat`);
      continue;
    }
    const [heap, rss] = [growth(full, 'heapBytes'), growth(full, 'rssBytes')];
    const span = `the last ${(spanOf(full) / MINUTE_MS).toFixed(1)} min`;
    const change = `heap ${signed(heap)} and RSS ${signed(rss)} over ${span}`;
    if (heap <= FLAT.heapBytes && rss <= FLAT.rssBytes) {
      findings.evidence.push(`${kind} flat: ${change}`);
    } else findings.breach(`the ${kind} is not flat: ${change}`);
  }
};
