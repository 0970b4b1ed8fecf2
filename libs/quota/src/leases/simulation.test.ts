import { ALGORITHMS } from '@spillway/contracts';
import { describe, expect, it } from 'vitest';
import { fullestSpan, largestBurst } from '../../test/bound';
import { simulatedFleet } from '../../test/fleet';

const LIMIT = 4_000;
const SLACK_MS = 250;
const STEP_MS = 0.5;

/** Offers random arrivals at `load` times the limit, `hotShare` of them to one instance. */
async function simulate(algorithm, size, load, hotShare, spanMs, queue?) {
  const { clock, random, network, instances } = simulatedFleet(size, [
    { algorithm, limit: LIMIT, per: '1s', queue },
  ]);
  const timesMs: number[] = [];
  let offered = 0;
  const note = ({ allowed }) => allowed && timesMs.push(clock.now());
  for (let nextMs = 0; clock.now() < spanMs + (queue ? 250 : 5); clock.advance(STEP_MS)) {
    // Lets replies run their course, at a fraction of the cost of a turn of the event loop.
    for (let tick = 0; tick < 8; tick++) await null;
    for (; nextMs <= clock.now() && nextMs < spanMs; offered++) {
      const index = random() < hotShare ? 0 : Math.floor(random() * size);
      const decision = instances[index].check();
      if (decision instanceof Promise) void decision.then(note);
      else note(decision);
      nextMs -= Math.log(random()) / ((load * LIMIT) / 1_000);
    }
  }
  return { timesMs, offered, calls: network.batches.length };
}

function expectBound(algorithm, timesMs) {
  const ratePerMs = LIMIT / 1_000;
  if (algorithm === 'fixed-window') {
    // The store counts a debit in its own window, and the reply takes a step to arrive.
    const windows = new Map();
    for (const atMs of timesMs) {
      const window = Math.floor((atMs - STEP_MS) / 1_000);
      windows.set(window, (windows.get(window) ?? 0) + 1);
    }
    expect(Math.max(...windows.values())).toBeLessThanOrEqual(LIMIT);
  } else if (algorithm === 'sliding-window') {
    expect(fullestSpan(timesMs, 1_000 - SLACK_MS)).toBeLessThanOrEqual(LIMIT);
  } else {
    const burst = algorithm === 'token-bucket' ? LIMIT : 1;
    expect(largestBurst(timesMs, ratePerMs)).toBeLessThanOrEqual(burst + ratePerMs * SLACK_MS);
  }
}

describe.each([
  [8, 0],
  [8, 0.9],
  [500, 0],
  [500, 0.9],
])('%i instances, a share of %d on one', (size, hotShare) => {
  it.each(ALGORITHMS)('%s holds its bound and is used up at twice the limit', async (algorithm) => {
    const { timesMs, offered, calls } = await simulate(algorithm, size, 2, hotShare, 5_000);
    const allowance = LIMIT * (algorithm === 'token-bucket' ? 6 : 5);
    expectBound(algorithm, timesMs);
    expect(timesMs.length / allowance).toBeGreaterThanOrEqual(0.98);
    expect(timesMs.length).toBeLessThanOrEqual(
      allowance + (algorithm === 'leaky-bucket' ? LIMIT / 4 : 0),
    );
    if (size === 8) expect(offered / calls).toBeGreaterThan(50);
  });

  it.each(ALGORITHMS)(
    '%s refuses under 0.1 percent at four fifths of the limit',
    async (algorithm) => {
      // A leaky bucket has no burst, so arrivals that are not evenly spaced need its queue.
      const queue = algorithm === 'leaky-bucket' ? { maxWait: '250ms', size: 1_000 } : undefined;
      const { timesMs, offered } = await simulate(algorithm, size, 0.8, hotShare, 4_000, queue);
      expect(1 - timesMs.length / offered).toBeLessThan(0.001);
    },
  );
});
