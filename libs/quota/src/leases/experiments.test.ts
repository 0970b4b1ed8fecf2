import { validatePolicy } from '@spillway/contracts';
import { expect, it } from 'vitest';
import { simulatedFleet } from '../../test/fleet';

const PER_S = 2_000;

/** Four instances are offered twice a total limit for two seconds, a tenth of it by nobody named. */
async function offer(limit: number, extra: object) {
  const { clock, network, instances } = simulatedFleet(4, []);
  const policy = validatePolicy({
    rules: [
      {
        name: 'total',
        kind: 'rate',
        algorithm: 'fixed-window',
        limit: PER_S,
        per: '1s',
        scope: 'cluster',
        ...extra,
      },
    ],
    experiments: [{ name: 'e', share: '25%', rules: { total: { limit } } }],
  });
  for (const { engine } of instances) engine.apply({ policy });
  const admitted = { control: 0, treatment: 0, outside: 0 };
  const calls = [];
  await clock.run(1_000 - (clock.wall() % 1_000));
  for (let n = 0; n < 4 * PER_S - 40; n++) {
    const { engine, check } = instances[n % 4];
    const who = n % 10 === 0 ? {} : { user: `user-${n}` };
    const side = engine.groups('api', who).e ?? 'outside';
    calls.push(
      Promise.resolve(check(who)).then(({ allowed }) => (admitted[side] += Number(allowed))),
    );
    if (n % 8 === 7) await clock.run(2);
  }
  await clock.run(100);
  await Promise.all(calls);
  const total = admitted.control + admitted.treatment + admitted.outside;
  return { ...admitted, total, callsAnAsk: calls.length / network.batches.flat().length };
}

it.each([{}, { except: { tier: 'none' } }])(
  'divides a fleet-wide total with %j, and still leases ahead',
  async (extra) => {
    const lowered = await offer(PER_S / 2, extra);
    expect(lowered.treatment).toBeLessThanOrEqual(2 * 250);
    expect(lowered.treatment).toBeGreaterThan(2 * 235);
    expect(lowered.total).toBeLessThanOrEqual(2 * PER_S);
    expect(lowered.total).toBeGreaterThan(2 * PER_S * 0.97);
    expect(lowered.callsAnAsk).toBeGreaterThan(5);

    const raised = await offer(2 * PER_S, extra);
    expect(raised.control).toBeLessThanOrEqual(2 * 1_500);
    expect(raised.total).toBeLessThanOrEqual(2 * 2_500);
    expect(raised.total).toBeGreaterThan(2 * 2_500 * 0.97);
    expect(raised.callsAnAsk).toBeGreaterThan(5);
  },
);
