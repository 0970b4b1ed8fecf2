import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, freePort, spawnApi, startChild, tempDir } from '@spillway/testbed';
import { expect, test } from 'vitest';
import { call, enforcedLimit, forThisTest, instanceOf, limitOf, save } from './rig';

/** An nginx on `port` that treats every request as `directives` say. */
async function startNginx(port: number, directives: string) {
  const dir = tempDir();
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  writeFileSync(
    join(dir, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
     http { access_log off; ${folders.join(' ')}
       server { listen 127.0.0.1:${port}; location / { ${directives} } } }`,
  );
  const nginx = await forThisTest(
    startChild(findProgram('nginx'), ['-p', dir, '-c', 'nginx.conf']),
  );
  await nginx.until(() => existsSync(join(dir, 'nginx.pid')));
  return nginx;
}

test('a proxy answers 404, then a page: the rules stay, are seen to age, and catch up', async () => {
  const [api, port] = await Promise.all([forThisTest(spawnApi()), freePort()]);
  const proxying = `proxy_pass ${api.url}; proxy_http_version 1.1;
    proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;`;
  let nginx = await startNginx(port, proxying);
  const reconfigure = async (directives: string) => {
    await nginx.close();
    nginx = await startNginx(port, directives);
  };
  await save(api, 'orders', limitOf(2));
  const instance = await forThisTest(
    instanceOf(api, 'orders', { url: `http://127.0.0.1:${port}`, timing: { reconnectMs: 100 } }),
  );
  await expect.poll(() => instance.status().revision).toBe(1);
  await instance.check('checkout', {}, { cost: 2 });

  for (const [code, directives] of [
    [404, 'return 404;'],
    [200, 'default_type text/html; return 200 "<!doctype html><h1>Back soon</h1>";'],
  ] as const) {
    await reconfigure(directives);
    const sinceMs = performance.now();
    await save(api, 'orders', limitOf(code));
    await expect.poll(() => instance.status().error).toContain(`HTTP ${code}`);
    const awayMs = performance.now() - sinceMs;
    expect(instance.status()).toMatchObject({ connected: false, revision: 1 });
    expect(instance.status().ageMs).toBeGreaterThanOrEqual(Math.floor(awayMs) - 1);
    expect(await instance.check('checkout')).toMatchObject({ allowed: false, limit: 2 });
    await expect.poll(() => call(api, 'orders', 'status')).toMatchObject({ instances: 0 });
  }

  await reconfigure(proxying);
  await expect
    .poll(() => instance.status())
    .toMatchObject({ connected: true, revision: 3, error: undefined });
  expect(await enforcedLimit(instance)).toBe(200);
  expect((await instance.check('checkout')).remaining).toBe(197);
});
