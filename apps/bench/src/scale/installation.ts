import type { ChildProcess } from 'node:child_process';
import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Metrics } from '@spillway/contracts';
import { spawnApi, startPostgres, startRedis, type ApiProcess } from '@spillway/testbed';
import { forkCase } from '../isolate';
import { median } from '../row';
import type { FleetNews } from './fleet.case';
import { timePages, type PageTime } from './pages';
import { CELL_CALLS, seedPast } from './seed';
import { LARGE, policyOf, serviceName, sizeOf, type Size } from './size';
import { VITALS_PROBE, vitalsOf, type Vitals } from './vitals';

const WARM_UP_MS = 4_000;
const MEASURED_MS = 10_000;
const PUSHES = 5;
/** Not a divisor of a second, so that saves meet reports as often as in real life. */
const PUSH_PAUSE_MS = 430;
const GIVE_UP_MS = 90_000;
const PUSH_GIVE_UP_MS = 10_000;
const SERVICES = '/environments/default/services';
const USER = { username: 'bench', password: 'a password for the benchmark' };

export interface Measures extends Pick<Vitals, 'rssBytes' | 'delayP99Ms' | 'delayMaxMs'> {
  connectMs: number;
  cores: number;
  /** Below the number of instances if the machine could not keep up. */
  reportsPerS: number;
  drops: number;
  pushMs: number;
  pages: PageTime[];
}

function progress(text: string): void {
  console.error(`[${Math.round(process.uptime())} s] ${text}`);
}

async function call<T>(api: ApiProcess, method: string, path: string, body?: object): Promise<T> {
  const response = await fetch(`${api.url}/api/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${api.adminToken}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return (await response.json()) as T;
}

function save(api: ApiProcess, service: number, size: Size, round?: number): Promise<unknown> {
  const path = `${SERVICES}/${serviceName(service)}/policy`;
  return call(api, 'PUT', path, policyOf(service, size, round));
}

async function heard<Type extends FleetNews['type']>(
  fleet: ChildProcess,
  type: Type,
  giveUpMs = GIVE_UP_MS,
): Promise<Extract<FleetNews, { type: Type }>> {
  const signal = AbortSignal.timeout(giveUpMs);
  try {
    for await (const [news] of on(fleet, 'message', { signal })) {
      if (news.type === type) return news;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  throw new Error(`The fleet did not say "${type}" within ${giveUpMs / 1_000} s`);
}

async function fill(api: ApiProcess, databaseUrl: string, size: Size): Promise<void> {
  for (let service = 0; service < size.services; service++) await save(api, service, size);
  await call(api, 'POST', '/users', { ...USER, role: 'admin' });
  progress(`Saved ${size.services} policies`);
  await seedPast(databaseUrl, size);
  const { summary } = await call<Metrics>(api, 'GET', `${SERVICES}/${LARGE}/metrics?range=30d`);
  if (summary.admitted < (size.days * 24 - 2) * CELL_CALLS) {
    throw new Error(`The server reads only ${summary.admitted} calls of the seeded past`);
  }
}

async function underLoad(api: ApiProcess, fleet: ChildProcess, size: Size): Promise<Measures> {
  const count = (): Promise<{ reports: number; drops: number }> => {
    fleet.send('count');
    return heard(fleet, 'counts');
  };
  progress(`Seeded ${size.days} days`);
  const startMs = performance.now();
  await heard(fleet, 'connected');
  const connectMs = performance.now() - startMs;
  progress(`Connected ${size.instances} instances`);

  await sleep(WARM_UP_MS);
  const [before, sent] = await Promise.all([vitalsOf(api), count()]);
  await sleep(MEASURED_MS);
  const [after, { reports }] = await Promise.all([vitalsOf(api), count()]);

  const pushesMs: number[] = [];
  for (let round = 1; round <= PUSHES; round++) {
    await sleep(PUSH_PAUSE_MS);
    const savedAtMs = performance.now();
    const pushed = heard(fleet, 'pushed', PUSH_GIVE_UP_MS).then(
      () => performance.now() - savedAtMs,
      () => Infinity,
    );
    await save(api, 0, size, round);
    pushesMs.push(await pushed);
    // Its late arrival would pass for the next one's.
    if (pushesMs.includes(Infinity)) break;
  }
  progress('Measured the server');
  const pages = process.env.SCALE_PAGES === 'none' ? [] : await timePages(api.url, USER);
  return {
    ...after,
    connectMs,
    cores: (after.cpuMs - before.cpuMs) / (after.atMs - before.atMs),
    reportsPerS: ((reports - sent.reports) * 1_000) / (after.atMs - before.atMs),
    pushMs: pushesMs.includes(Infinity) ? Infinity : median(pushesMs),
    pages,
    rssBytes: (await vitalsOf(api)).rssBytes,
    drops: (await count()).drops,
  };
}

/** One replica, Postgres, Redis, the fleet's process and Chromium, all on this machine. */
export async function measureInstallation(times: number): Promise<Measures> {
  const size = sizeOf(times);
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const NODE_OPTIONS = `${VITALS_PROBE} ${process.env.SCALE_NODE_OPTIONS ?? ''}`;
  let api: ApiProcess | undefined;
  let fleet: ChildProcess | undefined;
  try {
    api = await spawnApi({
      env: { DATABASE_URL: postgres.url, REDIS_URL: redis.url, NODE_OPTIONS },
    });
    await fill(api, postgres.url, size);
    const token = { name: 'fleet', role: 'sdk' };
    const { token: secret } = await call<{ token: string }>(api, 'POST', '/tokens', token);
    fleet = forkCase('scale/fleet', [api.url, secret, String(times)]);
    return await underLoad(api, fleet, size);
  } finally {
    fleet?.kill();
    await api?.close();
    await Promise.all([postgres.close(), redis.close()]);
  }
}
