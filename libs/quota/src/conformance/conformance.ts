import assert from 'node:assert/strict';
import { ALGORITHMS, SLOT_LEASE_MS, type CounterRequest } from '@spillway/contracts';
import { checkAgreement, type MakeStore } from './agreement';
import { hold, HOUR_MS, take, target } from './requests';

/** One test of a store. `run` rejects with an `AssertionError` when the store fails it. */
export interface StoreCheck {
  readonly name: string;
  run(): Promise<void>;
}

interface Rig {
  advance(ms: number): void;
  granted(...requests: CounterRequest[]): Promise<(number | undefined)[]>;
}

const CASES: Record<string, (rig: Rig) => Promise<void>> = {
  async 'grants what there is of a lease, and nothing below the need'({ granted }) {
    const bucket = target('token-bucket', 10);
    const asks = [take(bucket, 1, 7), take(bucket, 4, 7), take(bucket, 1, 7), take(bucket)];
    assert.deepEqual(await granted(...asks), [7, 0, 3, 0]);
  },

  async 'books a leaky bucket only as far ahead as asked'({ granted }) {
    const paced = target('leaky-bucket', 1_000);
    const ahead = (want: number): CounterRequest => take(paced, 1, want, 50);
    assert.deepEqual(await granted(ahead(30), take(paced), ahead(30), ahead(9)), [30, 0, 21, 0]);
  },

  async 'gives nothing back into a later window'({ advance, granted }) {
    const window = target('fixed-window', 5);
    await granted(take(window, 5));
    advance(1_000);
    const late = { op: 'give', ...window, units: 5, atMs: 0 } as const;
    assert.deepEqual(await granted(take(window, 5), late, take(window)), [5, 0, 0]);
  },

  async 'frees slots 10 s after their last renewal'({ advance, granted }) {
    assert.deepEqual(await granted(hold(1, 0, 2), hold(2, 0, 2)), [2, 1]);
    advance(SLOT_LEASE_MS - 1);
    assert.deepEqual(await granted(hold(2, 1, 0), hold(3, 0, 3)), [0, 0]);
    advance(1);
    assert.deepEqual(await granted(hold(3, 0, 3)), [2]);
  },

  async 'keeps counters apart, however their names and keys run together'({ granted }) {
    const one = target('token-bucket', 1, HOUR_MS);
    const asks = [...':|/ '].flatMap((mark) => [
      take({ ...one, counter: `a${mark}b`, key: 'c' }),
      take({ ...one, counter: 'a', key: `b${mark}c` }),
    ]);
    assert.deepEqual(await granted(...asks), Array(asks.length).fill(1));
  },

  async 'grants 5 of 200 parallel requests under a limit of 5'({ granted }) {
    const five = take(target('fixed-window', 5, HOUR_MS));
    const answers = await Promise.all(Array.from({ length: 200 }, () => granted(five)));
    assert.equal(answers.flat().filter((units) => units === 1).length, 5);
  },
};

/** The conformance suite of `CounterStore`, for any test runner. */
export function storeChecks(make: MakeStore): StoreCheck[] {
  const cases = Object.entries(CASES).map(([name, check]) => ({
    name,
    async run() {
      let nowMs = 0;
      const store = await make(() => nowMs);
      await check({
        advance: (ms) => void (nowMs += ms),
        granted: async (...asks) => (await store.exchange(asks)).map((reply) => reply?.granted),
      });
    },
  }));
  const agreements = [...ALGORITHMS, 'concurrency' as const].map((algorithm) => ({
    name: `${algorithm}: answers as the reference store does`,
    run: () => checkAgreement(make, algorithm),
  }));
  return [...cases, ...agreements];
}
