import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, startRedis, tempDir, workspaceRoot } from '@spillway/testbed';
import { describe, expect, it, onTestFinished } from 'vitest';
import { rate, snapshotOf, startFakeServer } from '../test/fake-server';

/** Runs `body` on the built package, in a process that must end by itself, and gives what it printed. */
async function script(options: object, body: string): Promise<string> {
  const settings = { cacheDir: false, logger: false, storeDeadlineMs: 10_000, ...options };
  const source = `
    import { Spillway } from '@spillway/sdk';
    const options = ${JSON.stringify(settings)};
    const spillway = new Spillway(options);
    ${body}`;
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '--eval', source],
    { cwd: workspaceRoot(), timeout: 40_000, env: { NO_COLOR: '1' } },
  );
  return `${stderr}${stdout}`.trim();
}

const fleetWide = rate(1, { scope: 'cluster', exact: true });
const timing = { readyMs: 30_000 };
const checkTwice = `
  await spillway.ready();
  console.log((await spillway.check('work')).allowed, (await spillway.check('work')).allowed);`;

describe('a script that never calls close()', () => {
  it('gets its answers from the server, and exits', async () => {
    const server = await startFakeServer(snapshotOf(1, [fleetWide]));
    expect(await script({ ...server.options(), timing }, checkTwice)).toBe('true false');
    expect(server.received('counters')).not.toEqual([]);
  });

  it('gets its answers from Redis, and exits', async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.close());
    const options = { service: 'orders', redis: redis.url, policy: { rules: [fleetWide] }, timing };
    expect(await script(options, checkTwice)).toBe('true false');
  });

  it('exits while the server hangs in the handshake and Redis is down', async () => {
    const server = await startFakeServer();
    server.intercept = () => {};
    const options = {
      ...server.options(),
      redis: `redis://127.0.0.1:${await freePort()}`,
      timing: { readyMs: 200, handshakeMs: 600_000 },
    };
    expect(await script(options, checkTwice)).toBe('true true');
  });

  it('waits for a queued call first', async () => {
    const paced = rate(1, { per: '200ms', queue: { maxWait: '1m' } });
    expect(await script({ policy: { rules: [paced] } }, checkTwice)).toBe('true true');
  });

  it('still caches a change that came just before the end', async () => {
    const server = await startFakeServer();
    const cacheDir = tempDir();
    const exited = script(
      { ...server.options(), cacheDir },
      `setTimeout(() => {}, 30_000);
       spillway.on('snapshot', ({ revision }) => revision === 2 && setImmediate(process.exit));`,
    );
    await expect.poll(() => server.received('applied')).toHaveLength(1);
    server.push(snapshotOf(2, [rate(3)]));
    await exited;
    expect(readFileSync(join(cacheDir, readdirSync(cacheDir)[0]), 'utf8')).toContain('hash-2');
  });
});

it('a script that awaits close() stays until its last report has arrived', async () => {
  const server = await startFakeServer();
  const options = { ...server.options(), timing: { ...timing, closeMs: 30_000 } };
  const body = `${checkTwice} await spillway.close(); console.log('closed');`;
  expect(await script(options, body)).toBe('true true\nclosed');
  const resources = server.reports().flatMap((report) => report.resources);
  expect(resources.reduce((total, { admitted }) => total + admitted, 0)).toBe(2);
});

it('a request is charged once by middleware from both builds', async () => {
  const body = `
    import { once } from 'node:events';
    import { createRequire } from 'node:module';
    import { protect } from '@spillway/sdk/express';
    const require = createRequire(process.cwd() + '/');
    const required = require('@spillway/sdk/express').protect;
    const app = require('express')();
    app.use(protect(spillway), required(spillway), (request, response) => response.end());
    const server = app.listen(0, '127.0.0.1');
    await once(server, 'listening');
    const status = async () => (await fetch('http://127.0.0.1:' + server.address().port)).status;
    console.log(protect === required, await status(), await status(), await status());
    server.close();`;
  expect(await script({ policy: { rules: [rate(2)] } }, body)).toBe('false 200 200 429');
});
