import type { Metrics, Policy, SaveResult } from '@spillway/contracts';
import { Spillway, type SpillwayOptions } from '@spillway/sdk';
import type { ApiProcess } from '@spillway/testbed';
import { onTestFinished } from 'vitest';

/** Closes a server, process or instance when the running test ends. */
export async function forThisTest<T extends { close(): Promise<unknown> }>(
  starting: T | Promise<T>,
): Promise<T> {
  const started = await starting;
  onTestFinished(async () => void (await started.close()));
  return started;
}

/** Calls a route of one service as an admin. Rejects unless the answer is a success. */
export async function call<T>(
  api: ApiProcess,
  service: string,
  path: string,
  put?: object,
): Promise<T> {
  const url = `${api.url}/api/v1/environments/default/services/${service}/${path}`;
  const response = await fetch(url, {
    method: put ? 'PUT' : 'GET',
    headers: { authorization: `Bearer ${api.adminToken}`, 'content-type': 'application/json' },
    body: JSON.stringify(put),
  });
  if (!response.ok) throw new Error(`${url}: ${response.status} ${await response.text()}`);
  return (await response.json()) as T;
}

/** One rule on every request, which does not refill while a test runs. */
export function limitOf(limit: number, scope: 'instance' | 'cluster' = 'instance'): Policy {
  return { rules: [{ name: 'all', kind: 'rate', limit, per: '30d', scope }] };
}

export function save(api: ApiProcess, service: string, policy: Policy): Promise<SaveResult> {
  return call(api, service, 'policy', policy);
}

export async function admittedOnRecord(
  api: ApiProcess,
  service: string,
  range = '5m',
): Promise<number> {
  return (await call<Metrics>(api, service, `metrics?range=${range}`)).summary.admitted;
}

/** An instance in this process. */
export function instanceOf(
  api: ApiProcess,
  service: string,
  options: SpillwayOptions = {},
): Spillway {
  const { url, adminToken: token } = api;
  return new Spillway({ url, token, service, cacheDir: false, logger: false, ...options });
}

/** The limit that an instance enforces, found without spending any of it. */
export async function enforcedLimit(instance: Spillway): Promise<number | undefined> {
  return (await instance.check('probe', {}, { cost: 0 })).limit;
}
