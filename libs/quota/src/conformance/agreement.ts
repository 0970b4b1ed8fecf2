import assert from 'node:assert/strict';
import { counterAnswerSchema, type CounterAnswer, type CounterRequest } from '@spillway/contracts';
import { ManualClock, type Clock } from '@spillway/engine';
import { MemoryStore } from '../memory/memory-store';
import type { CounterStore } from '../store';
import { hold, HOUR_MS, target } from './requests';
import { seeded } from './seeded';

type Algorithm = CounterRequest['algorithm'];
type Debit = { key: string; units: number; atMs: number };
type Choose = <T>(...choices: T[]) => T;

/** Gives a new, empty store whose time is `nowMs()`, in milliseconds since the epoch. */
export type MakeStore = (nowMs: () => number) => CounterStore | Promise<CounterStore>;

const TIMELINES = 100;
const BATCHES = 20;

function anyRequest(
  algorithm: Algorithm,
  perMs: number,
  debits: Debit[],
  choose: Choose,
): CounterRequest {
  const op = choose('take', 'take', 'take', 'take', 'take', 'give', 'give', 'peek', 'reset');
  const limit = choose(20, 20, 20, 20, 0, 1, 2, 7, 5_000);
  const burst = choose(0, 0, 3, 40);
  const capacity = (algorithm === 'token-bucket' && limit > 0 && burst) || limit;
  const base = { ...target(algorithm, limit, perMs), key: choose('a', 'a', 'a', '{b}'), capacity };
  if (op === 'peek' || op === 'reset') return { op, ...base };
  const need = choose(1, 1, 1, 0, 0.25, 2.5, 6);
  const asked = { need, want: need + choose(0, 0, 3, 50) };
  const few = choose(0, 1, 2);
  if (algorithm === 'concurrency') {
    return { ...hold(few, few, 0), ...base, algorithm, most: few + burst, ...asked };
  }
  const [debit] = op === 'give' ? debits.splice(-1 - few, 1) : [];
  if (debit) return { op: 'give', ...base, algorithm, ...debit };
  return { op: 'take', ...base, algorithm, ...asked, aheadMs: choose(0, 0, 75) };
}

function agree(expected: CounterAnswer, reply: unknown): boolean {
  const actual = counterAnswerSchema.safeParse(reply).data;
  return (
    actual?.remaining === expected.remaining &&
    actual.atMs === expected.atMs &&
    Math.abs(actual.granted - expected.granted) < 0.0005 &&
    Math.abs(actual.waitMs - expected.waitMs) < 0.01 + expected.waitMs * 1e-9
  );
}

async function runTimeline(make: MakeStore, algorithm: Algorithm, seed: number): Promise<void> {
  const random = seeded(seed);
  const below = (bound: number): number => Math.floor(random() * bound);
  const choose: Choose = (...choices) => choices[below(choices.length)]!;
  const slots = algorithm === 'concurrency';
  const perMs = slots ? 0 : choose(10, 1_000, 1_000, 366 * 24 * HOUR_MS);
  const clock = new ManualClock(0);
  const now = (): number => clock.now();
  // Each store forgets an idle leaky bucket's schedule in its own time, so here none does.
  const unswept: Clock = { now, wall: () => clock.wall(), after: () => ({ cancel() {} }) };
  const reference = new MemoryStore({ clock: unswept });
  const store = await make(now);
  const debits: Debit[] = [];
  const story: string[] = [];
  for (let batch = 0; batch < BATCHES; batch++) {
    // Eighths of a millisecond are exact in binary.
    clock.advance(below(choose(41, 5_001)) / (slots ? 1 : 8));
    const requests = Array.from({ length: 1 + below(4) }, () =>
      anyRequest(algorithm, perMs, debits, choose),
    );
    const answers = (await reference.exchange(requests)) as CounterAnswer[];
    const replies = await store.exchange(requests);
    for (const [index, request] of requests.entries()) {
      const expected = answers[index]!;
      story.push(`at ${now()} ms: ${JSON.stringify(request)}`);
      if (!agree(expected, replies[index])) {
        const [right, wrong] = [expected, replies[index]].map((reply) => JSON.stringify(reply));
        assert.fail(`Expected ${right} and got ${wrong} for the last of:\n${story.join('\n')}`);
      }
      const { granted: units, atMs } = expected;
      if (request.op === 'take' && units > 0) debits.push({ key: request.key, units, atMs });
    }
  }
}

/** Runs seeded timelines of every operation against the store and against `MemoryStore`. */
export async function checkAgreement(make: MakeStore, algorithm: Algorithm): Promise<void> {
  for (let seed = 1; seed <= TIMELINES; seed++) await runTimeline(make, algorithm, seed);
}
