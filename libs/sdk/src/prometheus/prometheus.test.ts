import { bucketOf } from '@spillway/contracts';
import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { admitted, openSpillway, rate, startFakeServer } from '../../test/fake-server';
import { registerMetrics } from '.';
import { LatencyBuckets } from './latency-buckets';
import { IDLE_MS, NamedRows } from './named-rows';

function scraperOf(spillway, options = {}) {
  const registry = new Registry();
  registerMetrics(spillway, { registry, ...options });
  return async () => (await registry.metrics()).replaceAll('spillway_sdk_', '').split('\n');
}

test('a standalone instance counts up over scrapes, and gives its state and targets', async () => {
  const breaker = { name: 'b', kind: 'breaker', failureRate: '50%', minimumCalls: 1 };
  const rules = [rate(3, { match: { resource: 'work' } }), { ...breaker, openFor: '1h' }];
  const overrides = { p99: '250ms', availability: '99.95%' };
  const sla = { template: 'core', dailyQps: 1e4, peakQps: 1e4, overrides };
  const spillway = openSpillway({ policy: { rules, sla } });
  const scrape = scraperOf(spillway);
  await admitted(spillway, 2);
  await scrape();
  await admitted(spillway, 2);
  await spillway.guard('db', () => JSON.parse('{'), { fallback() {} });
  await spillway.enter('held');
  await scrape();
  const lines = await scrape();
  for (const line of [
    'requests_total{direction="inbound",resource="work",decision="admitted"} 3',
    'requests_total{direction="inbound",resource="work",decision="refused"} 1',
    'errors_total{direction="outbound",resource="db"} 1',
    'request_duration_seconds_bucket{direction="outbound",resource="db",le="+Inf"} 1',
    'rule_refused_total{rule="limit"} 1',
    'rule_breaker_opened_total{rule="b"} 1',
    'breakers_open{rule="b",resource="db"} 1',
    'in_flight_requests{direction="inbound"} 1',
    'sla_p99_target_seconds 0.25',
    'sla_availability_target_ratio 0.9995',
  ]) {
    expect(lines).toContain(line);
  }
  expect(lines.filter((line) => line.startsWith('connected'))).toEqual([]);
});

test('scrapes and reports each see every call of a connected instance', async () => {
  const server = await startFakeServer();
  const spillway = server.connect();
  const scrape = scraperOf(spillway);
  await spillway.ready();
  await admitted(spillway, 5);
  await expect
    .poll(scrape)
    .toContain(
      'requests_total{service="orders",direction="inbound",resource="work",decision="refused"} 3',
    );
  const reported = () => server.reports().flatMap(({ resources }) => resources);
  await expect.poll(() => reported().reduce((sum, row) => sum + row.refused, 0)).toBe(3);
  expect(await scrape()).toContain('connected{service="orders"} 1');
});

test('names are escaped and bounded, and sums stay true', async () => {
  const spillway = openSpillway({ policy: {} });
  const scrape = scraperOf(spillway, { maxNames: 2 });
  for (const name of ['a"} 1\n\\', '\ud800', '\ud801', 'c', 'd', 'e']) spillway.check(name);
  expect((await scrape()).filter((line) => line.includes('"admitted"'))).toEqual([
    'requests_total{direction="inbound",resource="a\\"} 1\\n\\\\",decision="admitted"} 1',
    'requests_total{direction="inbound",resource="\uFFFD",decision="admitted"} 2',
    'requests_total{direction="inbound",resource="(other)",decision="admitted"} 3',
  ]);
});

test('services share a registry, of either format, once each', async () => {
  const registry = new Registry(Registry.OPENMETRICS_CONTENT_TYPE);
  const [a, b] = ['a', 'b'].map((service) => openSpillway({ policy: {}, service }));
  const remove = registerMetrics(a, { registry });
  registerMetrics(b, { registry });
  expect(() => registerMetrics(a, { registry })).toThrow('already has the metrics of "a"');
  expect(() => registerMetrics({})).toThrow('needs a Spillway');
  for (const spillway of [a, b]) spillway.check('work');
  expect(await registry.metrics()).toMatch(/^spillway_sdk_requests_total\{service="a"/m);
  remove();
  expect(await registry.metrics()).toMatch(/^spillway_sdk_requests_total\{service="b"/m);
  expect(await registry.metrics()).not.toContain('service="a"');
});

test('an idle name makes room for another, in any table that shares the room', () => {
  const room = { left: 1 };
  const [first, second] = [0, 1].map(() => new NamedRows(() => ({}), 10, room));
  first.use('a', 0);
  second.use('b', 0);
  first.expire(IDLE_MS);
  second.use('c', IDLE_MS);
  expect([first, second].map((rows) => rows.entries().map(([name]) => name))).toEqual([
    [],
    ['c', '(other)'],
  ]);
});

test('buckets are cumulative, and their sum is within 1%', () => {
  const buckets = new LatencyBuckets();
  buckets.add([bucketOf(3), 2, bucketOf(100), 1, bucketOf(60_000), 1]);
  const values = Object.fromEntries(
    buckets.samples({}).map(({ labels, suffix, value }) => [labels.le ?? suffix, value]),
  );
  expect(values).toMatchObject({
    0.001: 0,
    0.005: 2,
    0.05: 2,
    0.1: 3,
    30: 3,
    '+Inf': 4,
    _count: 4,
  });
  expect(Math.abs(values._sum / 60.106 - 1)).toBeLessThan(0.01);
});
