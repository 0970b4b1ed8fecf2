import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '@spillway/testbed';
import { expect, it, onTestFinished, vi } from 'vitest';
import { admitted, rate, snapshotOf, startFakeServer } from '../../test/fake-server';

async function cached(snapshot?) {
  const server = await startFakeServer(snapshot);
  const cacheDir = join(tempDir(), 'cache');
  const first = server.connect({ cacheDir });
  await first.ready();
  const file = join(cacheDir, readdirSync(cacheDir)[0]);
  const restart = async (options?) => {
    await first.close();
    server.down();
    return server.connect({ cacheDir, ...options });
  };
  return { server, first, cacheDir, file, restart };
}

it('enforces the last rules after a restart with the server down', async () => {
  const { server, first, cacheDir, file, restart } = await cached();
  server.push(snapshotOf(2, [rate(3)]));
  await new Promise((resolve) => first.on('snapshot', resolve));
  const spillway = await restart({ policy: { rules: [rate(50)] } });
  expect(await admitted(spillway, 9)).toBe(3);
  await spillway.ready();
  expect(spillway.status()).toMatchObject({ source: 'cache', revision: 2, connected: false });
  expect([statSync(cacheDir).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600]);
  expect(readdirSync(cacheDir)).toHaveLength(1);
  expect(readFileSync(file, 'utf8')).not.toContain('token');
  server.up();
  await expect.poll(() => spillway.status().source).toBe('server');
});

it('writes a change without waiting for close', async () => {
  const { server, file } = await cached();
  server.push(snapshotOf(2, [rate(3)]));
  await expect.poll(() => readFileSync(file, 'utf8')).toContain('hash-2');
});

it.each([
  ['"no policy saved"', snapshotOf(0, null)],
  ['a rule that it cannot read', snapshotOf(2, [rate(50, { newer: true })])],
  ['a malformed snapshot', snapshotOf(2, [rate(-1)])],
])('still has the last good rules after %s', async (_, next) => {
  const { server, restart } = await cached();
  await expect.poll(() => server.received('applied')).toHaveLength(1);
  server.push(next);
  await expect.poll(() => server.received('applied').length).toBeGreaterThan(1);
  expect(await admitted(await restart(), 9)).toBe(2);
});

it('remembers the size of the fleet', async () => {
  const { server, file, restart } = await cached(snapshotOf(1, [rate(8, { scope: 'cluster' })]));
  server.instances = 4;
  await expect.poll(() => readFileSync(file, 'utf8')).toContain('"instances":4');
  expect(await admitted(await restart(), 9)).toBe(2);
});

it('is named by server, environment and service', async () => {
  const { server, restart } = await cached();
  for (const other of [{ service: 'b' }, { environment: 'b' }, { url: `${server.url}/b` }]) {
    expect((await restart(other)).status().source).toBe('none');
  }
  expect((await restart({ url: `${server.url}/`, token: 'new' })).status().source).toBe('cache');
});

it.each([
  ['cut off', (text) => text.slice(0, text.length / 2)],
  ['empty', () => ''],
  ['of another shape', () => '[]'],
  ['malformed inside', (text) => text.replace('"limit":2', '"limit":"two"')],
])('ignores a file that is %s, says so, and mends it', async (_, damage) => {
  const { server, first, file, restart } = await cached();
  await first.close();
  writeFileSync(file, damage(readFileSync(file, 'utf8')));
  const spillway = await restart({ policy: { rules: [rate(1)] } });
  expect(spillway.warnings[0]).toContain(`the cache ${file} was ignored`);
  expect(await admitted(spillway, 9)).toBe(1);
  server.up();
  await spillway.ready();
  expect(readFileSync(file, 'utf8')).toContain('"limit":2');
});

it('reads a file that an editor saved with a BOM and CRLF', async () => {
  const { first, file, restart } = await cached();
  await first.close();
  const pretty = JSON.stringify(JSON.parse(readFileSync(file, 'utf8')), null, 2);
  writeFileSync(file, `\uFEFF${pretty.replaceAll('\n', '\r\n')}\r\n`);
  expect(await admitted(await restart(), 9)).toBe(2);
});

it('works on a disk that cannot be written', async () => {
  const server = await startFakeServer();
  const blocker = join(tempDir(), 'file');
  writeFileSync(blocker, '');
  const spillway = server.connect({ cacheDir: join(blocker, 'cache') });
  await spillway.ready();
  server.push(snapshotOf(2, [rate(3)]));
  await expect.poll(() => spillway.status().revision).toBe(2);
  await spillway.close();
  expect(spillway.warnings).toEqual([expect.stringContaining('cannot cache rules')]);
});

it("uses the user's own cache folder by default", async () => {
  const home = tempDir();
  vi.stubEnv('XDG_CACHE_HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  await (await startFakeServer()).connect({ cacheDir: undefined }).ready();
  expect(readdirSync(join(home, 'spillway'))).toEqual([
    expect.stringMatching(/^default\.orders\./),
  ]);
});
