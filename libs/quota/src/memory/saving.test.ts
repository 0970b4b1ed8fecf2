import { ManualClock } from '@spillway/engine';
import { describe, expect, test } from 'vitest';
import { MemoryStore } from './memory-store';

const MINUTE_MS = 60_000;

/** A store in a new process, `downMs` after `store` was saved. */
function restarted(store: MemoryStore, before: ManualClock, downMs: number) {
  const clock = new ManualClock(before.wall() + downMs);
  const next = new MemoryStore({ clock });
  for (const part of store.save()) next.load(JSON.parse(JSON.stringify(part)));
  return next;
}

describe.each(['token-bucket', 'leaky-bucket', 'fixed-window', 'sliding-window'])(
  '%s',
  (algorithm) => {
    const rule = {
      counter: 'c',
      algorithm,
      perMs: 60 * MINUTE_MS,
      limit: 5,
      capacity: 5,
      aheadMs: 0,
    };
    const take = async (store, key, need) => {
      const [reply] = await store.exchange([{ ...rule, op: 'take', key, need, want: need }]);
      return [reply.granted, reply.remaining, Math.round(reply.waitMs)];
    };
    async function spent(keys = ['a']) {
      const clock = new ManualClock();
      const store = new MemoryStore({ clock });
      clock.advance(7 * MINUTE_MS);
      for (const key of keys) await take(store, key, 2);
      clock.advance(3 * MINUTE_MS);
      for (const key of keys) await take(store, key, 3);
      return { clock, store };
    }

    test.each([0, 1, 20, 51, 58, 120])(
      'after %i minutes down, answers as if never down',
      async (minutes) => {
        const { clock, store } = await spent();
        const next = restarted(store, clock, minutes * MINUTE_MS);
        clock.advance(minutes * MINUTE_MS);
        for (const need of [1, 1, 3]) {
          expect(await take(next, 'a', need)).toEqual(await take(store, 'a', need));
        }
      },
    );

    test('keeps every key of a counter that takes several parts', async () => {
      const keys = Array.from({ length: 5_001 }, (_, index) => `${index}\0`);
      const { clock, store } = await spent(keys);
      const next = restarted(store, clock, 0);
      const answers = await Promise.all(keys.map((key) => take(next, key, 1)));
      expect(answers.filter(([granted]) => granted > 0)).toEqual([]);
    });
  },
);
