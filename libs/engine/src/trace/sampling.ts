import { LEVELS_PER_HALVING } from '@spillway/contracts';
import { append } from '../match/match-index';

const HASHED_TAIL = 256;

/** FNV-1a, with a last mix so that keys which differ in one digit fall far apart. */
export function hashText(text: string, seed: number): number {
  let hash = seed;
  for (let index = Math.max(0, text.length - HASHED_TAIL); index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/**
 * A key is in every sample whose level is at most its rank. So instances that sample at different
 * levels still have the keys of the highest level in common, each with all of its requests.
 */
export function rankOfKey(key: string, seed: number): number {
  return Math.floor(-LEVELS_PER_HALVING * Math.log2((hashText(key, seed) + 0.5) / 2 ** 32));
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
  return () => hashText('', (state += 0x9e3779b9) | 0) / 2 ** 32;
}
