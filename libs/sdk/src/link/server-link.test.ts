import { toDelta } from '@spillway/contracts';
import { describe, expect, it } from 'vitest';
import { admitted, rate, snapshotOf, startFakeServer } from '../../test/fake-server';
import { reconnectPauseMs } from './reconnecting-socket';

async function connected(snapshot?, options?) {
  const server = await startFakeServer(snapshot);
  const spillway = server.connect(options);
  await spillway.ready();
  const lastAck = () => server.received('applied').at(-1);
  await expect.poll(lastAck).toBeDefined();
  return { server, spillway, lastAck };
}

describe('snapshots', () => {
  it('introduces itself, enforces what it is sent, and says what it applied', async () => {
    const options = { environment: 'prod', labels: { zone: 'a' }, token: 'token\n' };
    const { server, spillway, lastAck } = await connected(undefined, options);
    expect(server.upgrades[0].url).toBe('/api/v1/sdk?environment=prod&service=orders');
    expect(server.upgrades[0].headers.authorization).toBe('Bearer token');
    const { bootId } = spillway.status();
    expect(server.messages[0]).toMatchObject({ type: 'hello', bootId, labels: { zone: 'a' } });
    expect(lastAck()).toEqual({ type: 'applied', hash: 'hash-1', revision: 1, skipped: [] });
    expect(await admitted(spillway, 5)).toBe(2);
    expect(spillway.status()).toMatchObject({ source: 'server', revision: 1, connected: true });
    expect(() => spillway.update({})).toThrow('standalone');
    expect(spillway.warnings).toEqual([]);
  });

  it('keeps the path of a server behind a prefix', async () => {
    const server = await startFakeServer();
    await server.connect({ url: `${server.url}/spillway/` }).ready();
    expect(server.upgrades[0].url).toMatch(/^\/spillway\/api\/v1\/sdk\?/);
  });

  it('applies a delta, and tells listeners once it is in force', async () => {
    const other = rate(1, { name: 'other', match: { resource: 'other' } });
    const { server, spillway, lastAck } = await connected(snapshotOf(1, [other, rate(2)]));
    const seen = [];
    spillway.on('snapshot', ({ revision }) => seen.push([revision, spillway.check('work').limit]));
    const base = server.snapshot;
    server.snapshot = snapshotOf(2, [rate(9), other]);
    server.send({ type: 'delta', base: base.hash, snapshot: toDelta(base, server.snapshot) });
    await expect.poll(() => lastAck().revision).toBe(2);
    expect(seen).toEqual([[2, 9]]);
    expect(await admitted(spillway, 3, 'other')).toBe(1);
    expect(server.received('resync')).toEqual([]);
  });

  it('does not apply a delta to another base', async () => {
    const { server, spillway } = await connected();
    server.send({ type: 'delta', base: 'unseen', snapshot: snapshotOf(3, [[0, 1]]) });
    await expect.poll(() => server.received('applied').length).toBe(2);
    expect(server.received('resync')).toHaveLength(1);
    expect(spillway.status().revision).toBe(1);
  });

  it('catches up on a push that it missed, even to a lower revision', async () => {
    const { server, spillway } = await connected(snapshotOf(7, [rate(2)]));
    server.snapshot = snapshotOf(3, [rate(4)]);
    await expect.poll(() => spillway.status().revision).toBe(3);
    expect(await admitted(spillway, 9)).toBe(4);
  });

  it.each([
    ['a bad limit', snapshotOf(2, [rate(50), rate(-1, { name: 'b' })]), 'rules[1].limit'],
    ['a rule that is no object', snapshotOf(2, [rate(50), null]), 'rules[1]'],
    ['a rule without a kind', snapshotOf(2, [{ name: 'limit' }]), 'rules[0]'],
    ['two rules of one name', snapshotOf(2, [rate(50), rate(60)]), 'another rule'],
    ['rules that are no list', snapshotOf(2, [], { policy: { rules: 'x' } }), 'policy.rules'],
    ['broken live state', snapshotOf(2, [rate(50)], { live: [{}] }), 'live[0]'],
  ])('rejects a snapshot with %s whole, and recovers', async (_, broken, cause) => {
    const { server, spillway, lastAck } = await connected();
    server.push(broken);
    await expect.poll(() => lastAck().error).toContain(cause);
    expect(lastAck()).toMatchObject({ hash: 'hash-1', revision: 1 });
    expect(spillway.status().error).toContain(cause);
    expect(await admitted(spillway, 5)).toBe(2);
    server.push(snapshotOf(3, [rate(3)]));
    await expect.poll(() => lastAck().revision).toBe(3);
    expect(spillway.status().error).toBeUndefined();
  });

  it.each([{ kind: 'adaptive' }, { jitter: '5%' }, { algorithm: 'newer' }])(
    'keeps the last version of a rule with %j, and applies the rest',
    async (novelty) => {
      const { server, spillway, lastAck } = await connected();
      const deny = { name: 'no', kind: 'access', action: 'deny', match: { resource: 'other' } };
      server.push(snapshotOf(2, [rate(50, novelty), deny, rate(0, { name: 'new', ...novelty })]));
      await expect.poll(() => lastAck().revision).toBe(2);
      expect(lastAck().skipped.map(({ rule }) => rule)).toEqual(['limit', 'new']);
      expect(lastAck().skipped[0].reason).toContain(Object.keys(novelty)[0]);
      expect(await admitted(spillway, 1, 'other')).toBe(0);
      expect(await admitted(spillway, 5)).toBe(2);
    },
  );

  it('reports a part of the policy that it does not know', async () => {
    const policy = { rules: [rate(2)], newer: {} };
    const { spillway, lastAck } = await connected(snapshotOf(1, [], { policy }));
    expect(lastAck().skipped).toEqual([{ rule: '(policy)', reason: 'unknown field "newer"' }]);
    expect(await admitted(spillway, 5)).toBe(2);
  });

  it('keeps held rules when no policy is saved, but not when an empty one is', async () => {
    const { server, spillway, lastAck } = await connected();
    server.push(snapshotOf(0, null));
    await expect.poll(() => lastAck().hash).toBe('hash-0');
    expect(await admitted(spillway, 5)).toBe(2);
    server.push(snapshotOf(2, []));
    await expect.poll(() => lastAck().revision).toBe(2);
    expect(await admitted(spillway, 5)).toBe(5);
  });

  it("enforces the constructor's policy until one is saved", async () => {
    const { spillway } = await connected(snapshotOf(0, null), { policy: { rules: [rate(1)] } });
    expect(await admitted(spillway, 5)).toBe(1);
    expect(spillway.status().source).toBe('local');
  });

  it('ignores frames that it cannot read', async () => {
    const { server, spillway } = await connected();
    for (const frame of ['<html>', 'null', '7', { type: 'newer' }, { type: 'heartbeat' }]) {
      server.send(frame);
    }
    server.send({ type: 'counters', id: 99, replies: [] });
    server.push(snapshotOf(2, [rate(3)]));
    await expect.poll(() => spillway.status().revision).toBe(2);
    expect(server.upgrades).toHaveLength(1);
  });
});

describe('the connection', () => {
  it('admits all and warns when it has nothing to go by', async () => {
    const server = await startFakeServer();
    server.down();
    const spillway = server.connect({ timing: { readyMs: 50 } });
    await spillway.ready();
    expect(await admitted(spillway, 5)).toBe(5);
    expect(spillway.status()).toMatchObject({ source: 'none', ageMs: undefined });
    expect(spillway.warnings.join()).toContain('every request is admitted');
  });

  it.each([
    ['HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n', 'HTTP 404'],
    ['HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n', 'token is unknown'],
    ['HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n\r\n<html>', 'HTTP 200'],
    ['HTTP/1.1 302 Found\r\nlocation: /elsewhere\r\n\r\n', 'HTTP 302'],
    ['\u0000nonsense', 'Parse Error'],
    ['', 'timed out'],
  ])('keeps its rules and retries when the server answers %j', async (answer, cause) => {
    const { server, spillway } = await connected(undefined, { timing: { handshakeMs: 300 } });
    const changes = [];
    spillway.on('connection', ({ connected }) => changes.push(connected));
    server.intercept = (socket) => socket.write(answer);
    server.cut();
    await expect.poll(() => spillway.status().error).toContain(cause);
    await expect.poll(() => spillway.status().ageMs).toBeGreaterThan(150);
    expect(await admitted(spillway, 5)).toBe(2);
    server.snapshot = snapshotOf(2, [rate(3)]);
    server.up();
    await expect.poll(() => spillway.status().revision).toBe(2);
    expect(spillway.status()).toMatchObject({ connected: true, error: undefined });
    expect(changes).toEqual([false, true]);
    expect(spillway.warnings.filter((warning) => warning.includes(cause))).toHaveLength(1);
  });

  it('replaces a connection that died silently', async () => {
    const { server, spillway } = await connected(undefined, { timing: { silenceMs: 300 } });
    server.silent = true;
    await expect.poll(() => spillway.status().error).toContain('silent');
    server.snapshot = snapshotOf(2, [rate(3)]);
    server.silent = false;
    await expect.poll(() => spillway.status().revision).toBe(2);
  });

  it('does not take its own stall for silence', async () => {
    const { server, spillway } = await connected(undefined, { timing: { silenceMs: 500 } });
    await new Promise((resolve) => setImmediate(resolve));
    server.push(snapshotOf(2, [rate(3)]));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
    await expect.poll(() => spillway.status().revision).toBe(2);
    expect(spillway.warnings).toEqual([]);
  });

  it('spreads a fleet over a pause that doubles up to a ceiling', () => {
    for (const [failures, ceilingMs] of [
      [0, 500],
      [2, 2_000],
      [5_000, 5_000],
    ]) {
      const pauses = Array.from({ length: 1_000 }, () => reconnectPauseMs(failures, 5_000));
      const tenths = new Set(pauses.map((pauseMs) => Math.floor((pauseMs / ceilingMs) * 10)));
      expect([...tenths].sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    }
  });

  it('closes while the server reads nothing, or never shook hands', async () => {
    const { server, spillway } = await connected(undefined, { timing: { closeMs: 100 } });
    server.upgrades[0].socket.pause();
    server.intercept = () => {};
    const second = server.connect();
    const ready = second.ready();
    await Promise.all([spillway.close(), second.close(), ready]);
    expect(spillway.status().connected).toBe(false);
  });
});

describe('shared counters over the socket', () => {
  const fleetWide = (more) => snapshotOf(1, [rate(6, { scope: 'cluster', exact: true, ...more })]);

  it('holds two instances to one limit', async () => {
    const { server, spillway } = await connected(fleetWide());
    const second = server.connect();
    await second.ready();
    expect([await admitted(spillway, 4), await admitted(second, 4)]).toEqual([4, 2]);
  });

  it('never sends a debit again after the connection is lost', async () => {
    const { server, spillway } = await connected(fleetWide({ onStoreFailure: 'refuse' }));
    server.answersCounters = false;
    const waiting = spillway.check('work');
    await expect.poll(() => server.received('counters')).toHaveLength(1);
    server.answersCounters = true;
    server.cut();
    expect((await waiting).allowed).toBe(false);
    await expect.poll(() => server.received('applied')).toHaveLength(2);
    await expect.poll(() => spillway.status().storeDown).toBe(false);
    expect(await admitted(spillway, 9)).toBe(6);
  });

  it('takes its share of the limit while the server is away', async () => {
    const server = await startFakeServer(fleetWide());
    server.instances = 3;
    const spillway = server.connect();
    await spillway.ready();
    server.down();
    await expect.poll(() => spillway.status().connected).toBe(false);
    expect(await admitted(spillway, 9)).toBe(2);
  });

  it('returns its slots when it closes', async () => {
    const rule = { name: 'one', kind: 'concurrency', limit: 1, scope: 'cluster' };
    const { server, spillway } = await connected(snapshotOf(1, [rule]));
    const second = server.connect();
    await second.ready();
    expect((await spillway.enter('work')).allowed).toBe(true);
    await spillway.close();
    expect((await second.enter('work')).allowed).toBe(true);
  });
});
