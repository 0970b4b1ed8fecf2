import { rm } from 'node:fs/promises';
import {
  LIMITS,
  metricsSchema,
  OVERFLOW_RESOURCE,
  ruleMetricsSchema,
  type Report,
} from '@spillway/contracts';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { preparedDataDir } from '@spillway/testbed';
import { admitted, histogramOf, holdClock, ref, report, resource, rule } from '../../test/reports';
import { servicePath, startTestServer } from '../../test/server';
import { Database } from '../database/database';
import { Journal } from './archive/journal';
import { Rollups } from './archive/rollups';
import { History } from './history';
import { Ingest, MAX_WAITING_ROWS } from './ingest';
import { Outbox } from './log/outbox';
import { HOUR_MS, MINUTE_MS } from './series/time';

const dataDir = await preparedDataDir();
let api: Awaited<ReturnType<typeof startTestServer>>;
beforeAll(async () => {
  api = await startTestServer({ dataDir });
});
afterAll(async () => {
  await api.close();
  await rm(dataDir, { recursive: true });
});

const send = (service: string, bootId: string, sent: Report) =>
  api.get(Ingest).report(ref(service), bootId, sent);

async function metrics(service: string, query = '') {
  return metricsSchema.parse(
    (await api.call('GET', `${servicePath(service)}/metrics?${query}`)).body,
  );
}

async function ruleMetrics(service: string, name: string, range = '60s') {
  const { body } = await api.call(
    'GET',
    `${servicePath(service)}/rules/${name}/metrics?range=${range}`,
  );
  return ruleMetricsSchema.parse(body);
}

const admittedByStep = async (service: string, query?: string) =>
  (await metrics(service, query)).points.map((point) => [point.atMs, point.admitted]);

async function archive() {
  await api.get(Ingest).flush();
  await api.get(Outbox).send();
  await api.get(Journal).write();
  await api.get(Rollups).write();
}

describe('by the second', () => {
  test('fleet P99 is within 2% of exact when instances differ a thousandfold', async () => {
    const clock = holdClock();
    const fleet = [
      [0.4, 9_000],
      [12, 2_000],
      [90, 300],
      [2_500, 150],
    ].map(([typicalMs, calls]) =>
      Array.from({ length: calls! }, (_, i) => -typicalMs! * Math.log((i + 0.5) / calls!)),
    );
    fleet.forEach((latencies, instance) => {
      for (const part of [0, 1, 2]) {
        const latency = histogramOf(latencies.filter((_, i) => i % 3 === part));
        const resources = [resource('GET /', { latency })];
        send('p99', `i${instance}`, report(part, clock.second(2 - part), { resources }));
      }
    });
    const all = fleet.flat().sort((a, b) => a - b);
    const { summary } = await metrics('p99');
    expect(Math.abs(summary.p99Ms! / all[Math.ceil(all.length * 0.99) - 1]! - 1)).toBeLessThan(
      0.02,
    );
    expect(Math.abs(summary.p50Ms! / all[all.length / 2 - 1]! - 1)).toBeLessThan(0.02);
  });

  test('an idle second is a zero, a silent one a gap, and a repeat counts once', async () => {
    const clock = holdClock();
    send('gaps', 'a', report(0, clock.second(3), admitted(5)));
    send('gaps', 'b', report(0, clock.second(3), admitted(2)));
    send('gaps', 'a', report(0, clock.second(3), admitted(5)));
    send('gaps', 'a', report(1, clock.second(1)));
    expect(await admittedByStep('gaps')).toEqual([
      [clock.second(3), 7],
      [clock.second(1), 0],
    ]);
  });

  test('a second is in the summary at once, and a point 300 ms after its end', async () => {
    const clock = holdClock(600_299);
    send('fresh', 'a', report(0, clock.second(), admitted(1)));
    send('fresh', 'a', report(1, clock.second(-1), admitted(10)));
    expect(await metrics('fresh')).toMatchObject({ summary: { admitted: 11 }, points: [] });
    clock.advance(1);
    expect(await admittedByStep('fresh')).toEqual([[clock.second(), 1]]);
  });

  test('a reader waits for a second whose reports are still coming in', async () => {
    const clock = holdClock(600_300);
    send('burst', 'a', report(0, clock.second(), admitted(1)));
    setTimeout(() => send('burst', 'b', report(0, clock.second(), admitted(1))), 5);
    const { points } = await api.get(History).traffic(ref('burst'), 60_000);
    expect(points).toMatchObject([{ admitted: 2 }]);
  });

  test('the total leaves outbound calls out, and a resource has its own', async () => {
    const clock = holdClock();
    const resources = [
      resource('GET /', { admitted: 3, refused: 2, errors: 1 }),
      resource('payments', { direction: 'outbound', admitted: 40 }),
    ];
    send('nested', 'a', report(0, clock.second(), { resources }));
    expect((await metrics('nested')).summary).toEqual({
      admitted: 3,
      refused: 2,
      errors: 1,
      p50Ms: null,
      p99Ms: null,
    });
    expect((await metrics('nested', 'resource=payments')).summary.admitted).toBe(40);
  });

  test.each([-HOUR_MS, -3 * MINUTE_MS, 5_000, 3 * MINUTE_MS, 1e300])(
    'a clock that is %d ms off counts in the right seconds',
    async (skewMs) => {
      const clock = holdClock();
      const service = `skew${Math.sign(skewMs)}_${Math.abs(skewMs).toString(36).slice(0, 8)}`;
      send(service, 'a', report(0, clock.second() + skewMs, admitted(1)));
      clock.advance(1_000);
      send(service, 'a', report(1, clock.second() + skewMs, admitted(2)));
      expect(await admittedByStep(service)).toEqual([
        [clock.second(1), 1],
        [clock.second(), 2],
      ]);
    },
  );

  test('an old backlog makes no false peak, and a recent one fills its own seconds', async () => {
    const clock = holdClock();
    for (let i = 0; i < 200; i++)
      send('backlog', 'a', report(i, clock.second(200 - i), admitted(1)));
    const { points } = await metrics('backlog', 'range=15m');
    expect(points.every((point) => point.admitted === 1)).toBe(true);
    expect(points.map((point) => point.atMs)).toContain(clock.second(80));
  });

  test('names past the limit share the overflow, and the total stays true', async () => {
    const clock = holdClock();
    for (let instance = 0; instance < 3; instance++) {
      const resources = Array.from({ length: 1_500 }, (_, i) =>
        resource(`GET /${instance}/${i}`, { admitted: 1 }),
      );
      send('many', `i${instance}`, report(0, clock.second(), { resources }));
    }
    expect((await metrics('many')).summary.admitted).toBe(4_500);
    expect((await metrics('many', `resource=${OVERFLOW_RESOURCE}`)).summary.admitted).toBe(2_500);
    const { body } = await api.call('GET', `${servicePath('many')}/status`);
    expect(body.resources).toHaveLength(LIMITS.resources + 1);
  });

  test('a rule shows its use across the fleet, and the keys refused most', async () => {
    const clock = holdClock();
    const seen = (key: string, refused: number) => ({
      rules: [rule('cap', { passed: 1.5, refused, held: 2, topKeys: [[key, refused]] })],
    });
    send('rules', 'a', report(0, clock.second(), seen('ann', 3)));
    send('rules', 'b', report(0, clock.second(), seen('__proto__', 4)));
    send('rules', 'b', report(1, clock.second(), seen('ann', 2)));
    expect(await ruleMetrics('rules', 'cap')).toMatchObject({
      points: [{ passed: 4.5, refused: 9, held: 4 }],
      topKeys: [
        { key: 'ann', refused: 5 },
        { key: '__proto__', refused: 4 },
      ],
    });
  });

  test.each(['range=60', 'range=31d', 'range=10ms', 'resource=%00'])(
    '%s is refused',
    async (query) => {
      const { status, body } = await api.call('GET', `${servicePath('orders')}/metrics?${query}`);
      expect(status).toBe(400);
      expect(JSON.stringify(body)).toContain(query.split('=')[0]);
    },
  );
});

describe('in Postgres', () => {
  test('every range gives the same counts, wherever they are kept by then', async () => {
    const clock = holdClock(52 * MINUTE_MS + 30_500);
    const firstMs = clock.second();
    const steps = 25;
    for (let i = 0; i < steps; i++) {
      const resources = [
        resource('GET /', { admitted: 10, latency: histogramOf([i === 0 ? 900 : 5]) }),
        resource('nul \0 and half \ud800', { refused: 1 }),
      ];
      for (const bootId of ['a', 'b']) {
        const rules = [rule('cap', { held: i })];
        send('long', bootId, report(2 * i, clock.second(1), { resources, rules }));
        send('long', bootId, report(2 * i + 1, clock.second(), { rules }));
        await archive();
      }
      clock.advance(MINUTE_MS);
    }
    for (const range of ['1h', '24h', '30d']) {
      const { summary, points } = await metrics('long', `range=${range}`);
      expect(summary).toMatchObject({ admitted: 20 * steps, refused: 2 * steps });
      expect(summary.p99Ms! / 900).toBeCloseTo(1, 1);
      expect(points.reduce((sum, point) => sum + point.seconds, 0)).toBe(2 * steps);
    }
    const { points } = await ruleMetrics('long', 'cap', '1h');
    expect(points.map((point) => point.held)).toEqual(
      Array.from({ length: steps }, (_, i) => 2 * i),
    );

    const hourMs = firstMs - (firstMs % HOUR_MS);
    const kept = async (afterMs: number) => {
      clock.advance(afterMs);
      await archive();
      await api.get(Rollups).prune();
      await api.get(Journal).prune();
      const where = { service: 'default/long' };
      const rows = await api.get(Database).metricRollup.groupBy({ by: ['stepMs'], where });
      return rows.map((row) => row.stepMs);
    };
    expect(await kept(50 * HOUR_MS)).toEqual([HOUR_MS]);
    expect(await api.get(Database).metricJournal.count()).toBe(0);
    expect(await admittedByStep('long', 'range=30d')).toEqual([
      [hourMs, 20 * 8],
      [hourMs + HOUR_MS, 20 * (steps - 8)],
    ]);
    expect(await kept(29 * 24 * HOUR_MS)).toEqual([]);
  });

  test('a restart keeps the last report, and knows it when it is sent again', async () => {
    const clock = holdClock();
    const last = report(7, clock.second(), admitted(3));
    send('restart', 'a', last);
    await api.close();
    api = await startTestServer({ dataDir });
    send('restart', 'a', last);
    expect(await admittedByStep('restart')).toEqual([[clock.second(), 3]]);

    await api.close();
    clock.advance(3 * HOUR_MS);
    api = await startTestServer({ dataDir });
    expect((await metrics('restart', 'range=6h')).summary.admitted).toBe(3);
  });
});

test('reports past what may wait are dropped, and later ones count again', async () => {
  const clock = holdClock();
  const large = { ...admitted(1), rules: Array(1_998).fill(rule('r')) };
  const room = MAX_WAITING_ROWS / 2_000 + 1;
  for (let n = 0; n < room + 50; n++) send('flood', `i${n}`, report(0, clock.second(), large));
  expect((await metrics('flood')).summary.admitted).toBe(room);
  send('flood', 'late', report(0, clock.second(), large));
  expect((await metrics('flood')).summary.admitted).toBe(room + 1);
});
