import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { startChild, workspaceRoot } from './index';

const accepts = (port: number) => {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
};

test('servers and folders go with a test process that is killed', async () => {
  const script = `
    const { runnerImport } = await import('vite');
    const { module: testbed } = await runnerImport('./libs/testbed/src/index.ts');
    const servers = [await testbed.startPostgres(), await testbed.startRedis()];
    console.log(JSON.stringify({ ports: servers.map(({ port }) => port), dir: testbed.tempDir() }));`;
  const owner = startChild(process.execPath, ['--input-type=module', '-e', script], {
    cwd: workspaceRoot(),
  });
  const { ports, dir } = await owner.until(() => JSON.parse(/^{.*}$/m.exec(owner.output())![0]));
  const present = async () => [...(await Promise.all(ports.map(accepts))), existsSync(dir)];

  expect(await present()).toEqual([true, true, true]);
  await owner.kill('SIGKILL');
  await expect.poll(present).toEqual([false, false, false]);
});
