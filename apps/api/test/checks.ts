import { setTimeout as sleep } from 'node:timers/promises';
import type { ServerOptions } from '../src';

/** A slow machine must not pass for a store that is down. */
export const PATIENT: ServerOptions['intervalsMs'] = {
  envoyStoreDeadline: 5_000,
  httpStoreDeadline: 5_000,
};

/** Fixed windows of a day or longer all turn at midnight, which would give a test new counters. */
export async function awayFromMidnight(): Promise<void> {
  const leftMs = 86_400_000 - (Date.now() % 86_400_000);
  if (leftMs < 30_000) await sleep(leftMs);
}

/** `a=1,b=2` as one of Envoy's descriptors. */
export function descriptor(text: string, rest: object = {}) {
  const entries = text.split(',').map((entry) => entry.split('='));
  return { entries: entries.map(([key, value]) => ({ key, value })), ...rest };
}

export async function inTurn<T>(count: number, call: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < count) results.push(await call());
  return results;
}
