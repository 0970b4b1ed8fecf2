import { LEVELS_PER_HALVING } from '@spillway/contracts';
import { hashText } from '../experiments/hash';
import { append } from '../match/match-index';

const HASHED_TAIL = 256;

function unitHash(text: string, seed: number): number {
  return ((hashText(text.slice(-HASHED_TAIL), seed) >>> 0) + 0.5) / 2 ** 32;
}

/**
 * A key is in every sample whose level is at most its rank. So instances that sample at different
 * levels still have the keys of the highest level in common, each with all of its requests.
 */
export function rankOfKey(key: string, seed: number): number {
  return Math.floor(-LEVELS_PER_HALVING * Math.log2(unitHash(key, seed)));
}

/** The lowest level that no more than `room` of these ranks reach. */
export function levelFor(ranks: Int16Array, room: number): number {
  return ranks.length <= room ? 0 : ranks.toSorted()[ranks.length - 1 - Math.floor(room)]! + 1;
}

/**
 * Cuts arrivals into about `room` runs. A run stays within one resource, so that each resource's
 * count is exact; only resources too quiet to fill a run share theirs.
 */
export function runsOf<T extends { resource: string }>(arrivals: T[], room: number): T[][] {
  const length = Math.ceil(arrivals.length / room);
  const counts = new Map<string, number>();
  for (const { resource } of arrivals) counts.set(resource, (counts.get(resource) ?? 0) + 1);
  const streams = new Map<string, T[]>();
  for (const arrival of arrivals) {
    append(streams, counts.get(arrival.resource)! < length ? '' : arrival.resource, arrival);
  }
  return [...streams.values()].flatMap((stream) =>
    Array.from({ length: Math.ceil(stream.length / length) }, (_, index) =>
      stream.slice(index * length, (index + 1) * length),
    ),
  );
}

/** Numbers from 0 up to 1 that are the same on every run. */
export function seededRandom(): () => number {
  let state = 1;
  return () => unitHash('dice', state++);
}
