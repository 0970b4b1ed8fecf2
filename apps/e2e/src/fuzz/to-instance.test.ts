import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { Spillway } from '@spillway/sdk';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { builtInFields, cases, damaged, FUZZ_TIMEOUT, garbled } from './mutations';
import { exercise, POLICIES } from './samples';

const closed = { name: 'closed', kind: 'access', action: 'deny', match: { resource: 'secret' } };
const snapshot = (hash, policy, live = []) => ({ hash, revision: 1, policy, live, keySecret: 'k' });
const live = (patch) => ({
  id: 'a',
  kind: 'k',
  owner: 'o',
  reason: 'r',
  sinceMs: 1,
  expiresAtMs: 4e12,
  patch,
});

const FRAMES = [
  {
    type: 'snapshot',
    snapshot: snapshot('new', POLICIES[0], [live({ hold: { rule: 'fuse', state: 'open' } })]),
  },
  {
    type: 'snapshot',
    snapshot: snapshot('new', POLICIES[1], [
      live({ degradation: { preset: 'core', level: 2, automatic: false } }),
      live({ shadow: { scope: 'service' }, experiment: { name: 'tight', state: 'paused' } }),
    ]),
  },
  {
    type: 'delta',
    base: 'good',
    snapshot: snapshot('new', { rules: [[0, 1], POLICIES[1].rules[0]] }),
  },
  { type: 'heartbeat', hash: 'good', serverTimeMs: 1.8e12, instances: 2 },
  { type: 'counters', id: 1, replies: [{ granted: 1, remaining: 1, waitMs: 0, atMs: 1 }] },
];

test(
  'no frame from a server harms an instance, or replaces its rules unless whole',
  FUZZ_TIMEOUT,
  async () => {
    const pristine = builtInFields();
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const timing = { silenceMs: 3_600_000, handshakeMs: 60_000 };
    const spillway = new Spillway({
      url,
      token: 't',
      service: 'shop',
      cacheDir: false,
      logger: false,
      timing,
    });
    onTestFinished(() => spillway.close().then(() => void server.close()));
    const [socket] = await once(server, 'connection');
    let applied = 0;
    spillway.on('snapshot', () => applied++);
    /** The answer to a ping shows that the frame before it has been read. */
    async function deliver(text: string) {
      socket.send(text);
      socket.ping();
      await once(socket, 'pong');
    }
    const good = JSON.stringify({
      type: 'snapshot',
      snapshot: snapshot('good', { rules: [closed] }),
    });
    const frames = fc.oneof(
      { weight: 4, arbitrary: damaged(FRAMES).map((frame) => JSON.stringify(frame)) },
      garbled(FRAMES.map((frame) => JSON.stringify(frame))),
    );

    const outcomes = new Set();
    const property = fc.asyncProperty(frames, async (frame) => {
      await deliver(good);
      expect(spillway.check('secret')).toMatchObject({ rule: 'closed' });
      const before = applied;
      await deliver(frame);
      await exercise(spillway);
      outcomes.add(applied > before);
      if (applied > before) return;
      expect(spillway.status()).toMatchObject({ hash: 'good', revision: 1, connected: true });
      expect(spillway.check('secret')).toMatchObject({ rule: 'closed' });
    });
    await fc.assert(property, cases(300));
    expect(outcomes.size).toBe(2);
    expect(builtInFields()).toBe(pristine);
  },
);
