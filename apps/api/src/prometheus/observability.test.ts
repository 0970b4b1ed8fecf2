import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Spillway } from '@spillway/sdk';
import { protect as protectFetch } from '@spillway/sdk/fetch';
import { protect } from '@spillway/sdk/node';
import { registerMetrics } from '@spillway/sdk/prometheus';
import { findProgram, freePort, startChild, tempDir, workspaceRoot } from '@spillway/testbed';
import { startPostgres, startRedis } from '@spillway/testbed';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { servicePath, startTestServer } from '../../test/server';

const deployed = (path) => join(workspaceRoot(), 'deploy', path);
const read = (path) => parse(readFileSync(deployed(path), 'utf8'));
const RULES = deployed('prometheus/rules.yaml');
const AWKWARD = 'say "hi"\\\n} 1';

const closers = [];
const registry = new Registry();
let replicas, viewer, sdkHost, prometheus;

async function serve(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  closers.push(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

function promtool(args, input?) {
  const { status, stdout, stderr } = spawnSync(findProgram('promtool'), args, { input });
  expect(status, `${stdout}${stderr}`).toBe(0);
}

async function query(expr) {
  const response = await fetch(
    `http://${prometheus}/api/v1/query?query=${encodeURIComponent(expr)}`,
  );
  const { data, error } = await response.json();
  if (error) throw new Error(`${expr}: ${error}`);
  return data.result.map(({ value }) => Number(value[1]));
}

/** Two replicas, with an instance of the shop on each. The shop calls `orders`, and `payments`. */
beforeAll(async () => {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  closers.push(postgres.close, redis.close);
  const options = { databaseUrl: postgres.url, redisUrl: redis.url };
  replicas = [await startTestServer(options), await startTestServer(options)];
  closers.push(...replicas.map((replica) => replica.close));
  const [a, b] = replicas;
  const limit = { name: 'few', kind: 'rate', limit: 3, per: '30d', scope: 'instance' };
  const breaker = { name: 'b', kind: 'breaker', failureRate: '50%', minimumCalls: 1 };
  const rules = [
    { ...limit, match: { resource: 'login' } },
    { ...breaker, openFor: '1h', match: { resource: 'payments' } },
  ];
  const overrides = { p99: '1m', availability: '99%', onBreach: 'alert' };
  const sla = { template: 'core', dailyQps: 1_000, peakQps: 1_000, overrides };
  const saved = await a.call('PUT', `${servicePath('shop')}/policy`, { body: { rules, sla } });
  expect(saved.status, saved.body.detail).toBeLessThan(300);
  viewer = (await a.createToken({ name: 'prometheus', role: 'viewer' })).token;
  const { token } = await a.createToken({ name: 'sdk', role: 'sdk' });
  const connect = ({ url }, service) => {
    const spillway = new Spillway({ url, token, service, cacheDir: false, logger: false });
    closers.push(() => spillway.close());
    return spillway;
  };
  const shops = [connect(a, 'shop'), connect(b, 'shop')];
  const orders = connect(b, 'orders');
  registerMetrics(shops[0], { registry });
  sdkHost = await serve(async (_request, response) => response.end(await registry.metrics()));
  const admit = protect(orders);
  const ordersHost = await serve((request, response) =>
    admit(request, response, () => response.end()),
  );

  const dir = tempDir();
  const job = (job_name, targets) => ({ job_name, static_configs: [{ targets }] });
  const hosts = replicas.map(({ url }) => new URL(url).host);
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [RULES],
    scrape_configs: [
      { ...job('spillway', hosts), authorization: { credentials: viewer } },
      job('shop', [sdkHost]),
    ],
  };
  writeFileSync(join(dir, 'prometheus.yml'), JSON.stringify(config));
  prometheus = `127.0.0.1:${await freePort()}`;
  const flags = ['--config.file=prometheus.yml', `--web.listen-address=${prometheus}`];
  const child = startChild(findProgram('prometheus'), [...flags, '--storage.tsdb.path=data'], {
    cwd: dir,
  });
  closers.push(child.close);

  await child.until(() => shops.every((shop) => shop.status().revision === 1));
  for (const shop of shops) {
    for (let i = 0; i < 5; i++) await shop.check('login');
    (await shop.enter(AWKWARD)).settle('failure');
    await shop.guard('payments', () => JSON.parse('{'), { fallback() {} });
  }
  await protectFetch(shops[0], { internal: [ordersHost] })(`http://${ordersHost}/`);
  await fetch(`http://${ordersHost}/`, { headers: { 'spillway-caller': 'made-up' } });
  await child.until(() => query('vector(1)'));
});

afterAll(async () => {
  for (const close of closers.reverse()) await close();
});

test('Prometheus scrapes two replicas and an SDK, and no sum doubles', async () => {
  const sums = {
    up: 3,
    spillway_leader: 1,
    'spillway_requests_total{resource="login", decision="admitted"}': 6,
    'spillway_sdk_requests_total{resource="login", decision="admitted"}': 3,
    [`spillway_errors_total{resource=${JSON.stringify(AWKWARD)}}`]: 2,
    'spillway_rule_refused_total{rule="few"}': 4,
    'spillway_breakers_open{resource="payments"}': 2,
    'spillway_instances{service="shop"}': 2,
    spillway_sla_calls_total: 8,
    spillway_sla_bad_calls_total: 2,
    spillway_sla_error_budget_left_ratio: -24,
    spillway_sla_p99_target_seconds: 60,
    spillway_sdk_sla_p99_target_seconds: 60,
    'service:spillway_sla_availability_target:ratio': 0.99,
  };
  const each = Object.keys(sums).map((name) => async () => [
    name,
    ...(await query(`sum(${name})`)),
  ]);
  const all = async () => Object.fromEntries(await Promise.all(each.map((ask) => ask())));
  await expect.poll(all, { timeout: 45_000, interval: 250 }).toEqual(sums);
});

test('promtool accepts the metrics, and the rules pass their cases', async () => {
  // More services than are written out in one turn.
  for (let i = 0; i < 25; i++) {
    await replicas[0].call('PUT', `${servicePath(`s${i}`, 'crowded')}/policy`, { body: {} });
  }
  const crowded = async () => (await replicas[0].call('GET', '/metrics')).body;
  await expect.poll(crowded).toContain('spillway_instances{environment="crowded",service="s24"} 0');
  for (const replica of replicas) {
    const { body, headers } = await replica.call('GET', '/metrics', { token: viewer });
    expect(headers.get('content-type')).toContain('text/plain; version=0.0.4');
    promtool(['check', 'metrics'], body);
  }
  promtool(['check', 'metrics'], await registry.metrics());
  promtool(['check', 'rules', '--lint-fatal', RULES]);
  promtool(['test', 'rules', deployed('prometheus/rules.test.yaml')]);
});

test('every query of the dashboard runs, and every series that it or a rule selects exists', async () => {
  const { panels, templating } = read('grafana/spillway.json');
  const filledIn = (expr) =>
    expr
      .replaceAll('$environment', 'default')
      .replaceAll('$service', '.*')
      .replaceAll('$__rate_interval', '1m');
  const charted = panels.flatMap(({ targets }) => targets.map(({ expr }) => filledIn(expr)));
  for (const expr of charted) await query(expr);
  const rules = read('prometheus/rules.yaml').groups.flatMap((group) => group.rules);
  const recorded = rules.map(({ record }) => record);
  const selectors = [
    ...charted,
    ...[...templating.list, ...rules].map((one) => one.query ?? one.expr),
  ]
    .flatMap((expr) => filledIn(expr).match(/[\w:]*spillway_[\w:]+(\{.*?\})?/g) ?? [])
    .filter((selector) => !recorded.includes(selector));
  expect(selectors.length).toBeGreaterThan(30);
  for (const selector of new Set(selectors)) {
    await expect.poll(() => query(selector), { message: selector }).not.toEqual([]);
  }
});

test('the ServiceMonitor finds the Service, and keeps our labels', () => {
  const { selector, endpoints } = read('prometheus/service-monitor.yaml').spec;
  const { metadata, spec } = read('kubernetes/service.yaml');
  expect(metadata.labels).toEqual(selector.matchLabels);
  expect(endpoints).toMatchObject([{ port: spec.ports[0].name, honorLabels: true }]);
});

const MAP = '/api/v1/environments/default/map';

test('each replica maps who calls what, and believes no unknown caller', async () => {
  for (const replica of replicas) {
    const edges = async () => (await replica.call('GET', MAP)).body.edges;
    await expect.poll(edges).toMatchObject([
      { from: 'shop', to: 'orders', resources: [expect.stringContaining('127.0.0.1:')] },
      { from: 'shop', to: '@payments', breaker: 'open' },
    ]);
  }
});

test('metrics and the map need a credential, and stay within its scope', async () => {
  const [, b] = replicas;
  expect((await b.call('GET', '/metrics', { token: null })).status).toBe(401);
  const scope = { environment: 'default', service: 'orders' };
  const { token } = await b.createToken({ name: 'orders', role: 'viewer', ...scope });
  for (const path of ['/metrics', MAP]) {
    const seen = JSON.stringify((await b.call('GET', path, { token })).body);
    expect(seen).toContain('orders');
    expect(seen).not.toContain('shop');
  }
});
