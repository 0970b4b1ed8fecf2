import { once } from 'node:events';
import { Logger } from '@nestjs/common';
import { startServer } from '@spillway/api';
import { SDK_SOCKET_PATH } from '@spillway/contracts';
import { preparedDataDir } from '@spillway/testbed';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { builtInFields, cases, damaged, FUZZ_TIMEOUT, garbled } from './mutations';
import { POLICIES } from './samples';

const adminToken = crypto.randomUUID();
const headers = { authorization: `Bearer ${adminToken}`, 'content-type': 'application/json' };

let server, pristine, errors;
beforeAll(async () => {
  const dataDir = await preparedDataDir();
  server = await startServer({ port: 0, env: {}, logLevel: 'silent', dataDir, adminToken });
  pristine = builtInFields();
  errors = vi.spyOn(Logger.prototype, 'error');
});
afterEach(() => {
  expect(builtInFields()).toBe(pristine);
  expect(errors.mock.calls).toEqual([]);
});
afterAll(async () => {
  await server.close();
  errors.mockRestore();
});

async function call(method: string, path: string, body?: string) {
  const url = `${server.url}/api/v1/environments/default/services/${path}`;
  const response = await fetch(url, { method, headers, body });
  return { status: response.status, body: await response.json() };
}

const damagedText = (samples) =>
  fc.oneof(
    { weight: 5, arbitrary: damaged(samples).map((value) => JSON.stringify(value)) },
    garbled(samples.map((value) => JSON.stringify(value))),
  );

const counts = { admitted: 3, refused: 1, unavailable: 0, errors: 1, refusedBy: [['all', 1]] };
const calls = { ...counts, direction: 'inbound', latency: [40, 2, 90, 1] };
const target = {
  counter: 'all',
  key: 'u',
  algorithm: 'token-bucket',
  limit: 5,
  perMs: 1e3,
  capacity: 5,
};
const hello = {
  type: 'hello',
  bootId: 'boot',
  hostname: 'h',
  pid: 1,
  sdkVersion: '1',
  labels: { a: 'b' },
};

function framesAt(nowMs: number) {
  const report = {
    ...{ sequence: 1, secondMs: nowMs, cpu: 0.5, eventLoopDelayMs: 1 },
    resources: [{ ...calls, resource: 'work', inFlight: 1 }],
    rules: [
      {
        rule: 'all',
        passed: 3,
        refused: 1,
        shadowed: 0,
        withoutStore: 0,
        evicted: 0,
        keys: 1,
        held: 0,
        queued: 0,
        topKeys: [['u', 1]],
      },
    ],
    breakers: [
      { rule: 'fuse', resource: 'work', state: 'open', held: false, cause: 'c', opened: 1 },
    ],
    groups: [{ ...calls, experiment: 'tight', group: 'treatment', cohorts: [1, 3] }],
    refusals: {
      dropped: 0,
      rows: [
        {
          atMs: nowMs,
          rule: 'all',
          reason: 'rate',
          key: 'u',
          resource: 'work',
          revision: 1,
          count: 1,
        },
      ],
    },
    trace: {
      fromMs: nowMs,
      attributes: ['user'],
      samplers: [['user', 0]],
      seen: 1,
      rows: '[[0,"work",0,1,null,[1,0,0],[0],["u"]]]',
    },
  };
  const requests = [
    { op: 'take', ...target, need: 1, want: 2, aheadMs: 0 },
    { op: 'give', ...target, algorithm: 'sliding-window', units: 1, atMs: nowMs },
    {
      op: 'hold',
      ...target,
      algorithm: 'concurrency',
      holder: 1,
      least: 0,
      most: 1,
      need: 1,
      want: 1,
    },
  ];
  return [
    { type: 'report', report },
    { type: 'counters', id: 1, requests },
    {
      type: 'applied',
      hash: 'h',
      revision: 1,
      skipped: [{ rule: 'all', reason: 'r' }],
      error: 'e',
    },
    { type: 'resync', holds: { hash: 'h', revision: 1 } },
    hello,
  ];
}

/** Says hello and then `frame`, and resolves when the server has read both or has hung up. */
async function converse(frame: string) {
  const url = `${server.url}${SDK_SOCKET_PATH}?environment=default&service=wire`;
  const socket = new WebSocket(url, { headers });
  await once(socket, 'open');
  if (!frame.includes('"hello"'))
    socket.send(JSON.stringify({ ...hello, bootId: crypto.randomUUID() }));
  socket.send(frame);
  socket.ping();
  const [code] = await Promise.race([once(socket, 'close'), once(socket, 'pong').then(() => [])]);
  return { socket, code };
}

test('no frame from an instance harms the server, or what it shows', FUZZ_TIMEOUT, async () => {
  const policy = JSON.stringify(POLICIES[1]);
  await call('PUT', 'wire/policy', policy);
  const frames = framesAt(Date.now());
  const property = fc.asyncProperty(damagedText([frames[0], ...frames]), async (frame) => {
    const { socket, code } = await converse(frame);
    socket.terminate();
    expect([undefined, 1008]).toContain(code);
  });
  await fc.assert(property, cases(150));

  for (const path of [
    'status',
    'instances',
    'metrics?range=1h',
    'rules/all/metrics',
    'experiments',
  ]) {
    expect(await call('GET', `wire/${path}`), path).toMatchObject({ status: 200 });
  }
  expect(await call('POST', 'wire/refusals/search', '{}')).toMatchObject({ status: 200 });
  expect((await call('GET', 'wire/metrics?range=15m')).body.summary.admitted).toBeGreaterThan(0);
  expect((await call('GET', 'wire/policy')).body).toEqual(POLICIES[1]);
});

test(
  'a save is stored whole, or refused with a reason and without effect',
  FUZZ_TIMEOUT,
  async () => {
    let stored = await call('GET', 'saves/policy');
    const statuses = new Set();
    const property = fc.asyncProperty(damagedText(POLICIES), async (text) => {
      const { status, body } = await call('PUT', 'saves/policy', text);
      const before = stored;
      stored = await call('GET', 'saves/policy');
      statuses.add(status);
      if (status === 200) return void expect(stored.status).toBe(200);
      expect({ status, body }).toMatchObject({ status: 400, body: { detail: expect.any(String) } });
      expect(stored).toEqual(before);
    });
    await fc.assert(property, cases(50));
    expect(statuses.size).toBe(2);
  },
);

test('a check is decided, or refused with a reason', FUZZ_TIMEOUT, async () => {
  await call('PUT', 'checks/policy', JSON.stringify(POLICIES[0]));
  const attributes = { method: 'GET', path: '/api/1/x', ip: '198.51.100.7', user: 'u' };
  const bodies = damagedText([{ resource: 'work', attributes, cost: 1 }]);
  const property = fc.asyncProperty(bodies, async (text) => {
    const { status, body } = await call('POST', 'checks/check', text);
    if (status === 400) expect(body.detail).toBeTypeOf('string');
    else expect(body.allowed).toBeTypeOf('boolean');
  });
  await fc.assert(property, cases(50));
});
