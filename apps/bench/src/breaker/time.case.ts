import { strictEqual } from 'node:assert';
import { Spillway } from '@spillway/sdk';
import { circuitBreaker, handleAll, SamplingBreaker } from 'cockatiel';
import Opossum from 'opossum';
import { answer } from '../isolate';
import { nanosecondsEach } from '../timing';

const [name, timeout] = process.argv.slice(2);
const work = async (): Promise<number> => 1;

/** Each opens at half of the calls in 10 s failing. */
const BREAKERS = {
  none: () => work,
  spillway() {
    const rule = { name: 'payments', match: { resource: 'payments' }, timeout };
    const spillway = new Spillway({ policy: { rules: [{ kind: 'breaker', ...rule }] } });
    return () => spillway.guard('payments', work);
  },
  opossum() {
    const breaker = new Opossum(work, { timeout: timeout ? 1_000 : false });
    return () => breaker.fire();
  },
  cockatiel() {
    const breaker = new SamplingBreaker({ threshold: 0.5, duration: 10_000 });
    const policy = circuitBreaker(handleAll, { halfOpenAfter: 5_000, breaker });
    return () => policy.execute(work);
  },
} satisfies Record<string, () => () => Promise<number>>;

const call = BREAKERS[name as keyof typeof BREAKERS]();

answer(
  await nanosecondsEach(100_000, async (calls) => {
    let total = 0;
    for (let n = 0; n < calls; n++) total += await call();
    strictEqual(total, calls);
  }),
);
