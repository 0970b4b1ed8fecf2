import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import express from 'express';
import { expect, onTestFinished, test, vi } from 'vitest';
import { snapshotOf, startFakeServer } from '../test/fake-server';
import { protect } from './adapters/express';
import { protect as protectFetch } from './adapters/fetch';
import { InjectedError } from './index';

const ONE_SLOT = { name: 'slot', kind: 'concurrency', match: { path: '/cart' }, limit: 1 };

/** It starts in the future, so that the word it starts with lasts however slow the test is. */
function drillOf(resource, fault = { kind: 'error' }, revision = 1) {
  const sinceMs = Date.now() + 60_000;
  const patch = { drill: { resource, fault, share: '100%' } };
  const drill = { id: `d${revision}`, kind: 'drill', owner: 'ada', reason: 'Practice', patch };
  const live = [{ ...drill, sinceMs, expiresAtMs: sinceMs + 60_000 }];
  return snapshotOf(revision, [ONE_SLOT], { live });
}

const injects = (spillway) => spillway.guard('payments', () => false, { fallback: () => true });

test('only an instance that has opted in injects, and only while it hears the server', async () => {
  const cacheDir = await mkdtemp(join(tmpdir(), 'drills-'));
  onTestFinished(() => rm(cacheDir, { recursive: true, force: true }));
  const server = await startFakeServer(drillOf('payments'));
  const bystander = server.connect();
  await bystander.ready();
  const spillway = server.connect({ drills: true, cacheDir });
  await expect.poll(() => injects(spillway)).toBe(true);
  expect(await injects(bystander)).toBe(false);
  expect(server.received('hello').map(({ drills }) => drills)).toEqual([false, true]);

  server.down();
  await expect.poll(() => injects(spillway)).toBe(false);
  await spillway.close();
  const restarted = server.connect({ drills: true, cacheDir });
  await restarted.ready();
  expect(restarted.status().source).toBe('cache');
  expect(await injects(restarted)).toBe(false);
  server.up();
  await expect.poll(() => injects(restarted)).toBe(true);
});

test('faults reach fetch and HTTP requests, and a client that leaves frees its slot', async () => {
  const server = await startFakeServer(drillOf('payments'));
  const spillway = server.connect({ drills: true });
  await expect.poll(() => injects(spillway)).toBe(true);
  const send = vi.fn();
  const guarded = protectFetch(spillway, { fetch: send, resource: () => 'payments' });
  await expect(guarded(server.url)).rejects.toBeInstanceOf(InjectedError);
  expect(send).not.toHaveBeenCalled();

  const handler = vi.fn((_, response) => response.end());
  const app = express().use(protect(spillway)).get('/cart', handler).listen(0, '127.0.0.1');
  onTestFinished(() => void app.close().closeAllConnections());
  await once(app, 'listening');
  const get = (signal?) => fetch(`http://127.0.0.1:${app.address().port}/cart`, { signal });
  const push = async (snapshot) => {
    server.push(snapshot);
    await expect.poll(() => spillway.status().hash).toBe(snapshot.hash);
  };
  const cart = () =>
    server.reports().flatMap(({ resources }) => resources.filter((r) => r.resource !== 'payments'));

  await push(drillOf('GET /cart', { kind: 'error' }, 2));
  const failed = await get();
  expect(failed.status).toBe(503);
  expect(await failed.json()).toMatchObject({ detail: 'A drill failed this request.' });

  await push(drillOf('GET /cart', { kind: 'latency', delay: '30s' }, 3));
  const leaving = new AbortController();
  const abandoned = get(leaving.signal).catch(({ name }) => name);
  await expect.poll(() => cart().at(-1)?.inFlight).toBe(1);
  leaving.abort();
  expect(await abandoned).toBe('AbortError');
  await expect.poll(() => cart().at(-1)?.inFlight).toBe(0);
  expect(handler).not.toHaveBeenCalled();
  expect(cart().reduce((sum, { errors }) => sum + errors, 0)).toBe(1);
  await push(snapshotOf(4, [ONE_SLOT]));
  expect((await get()).status).toBe(200);
});
