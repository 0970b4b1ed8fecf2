import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from './free-port';
import { startProxy } from './proxy';

test('a stalled proxy holds bytes until it heals, and a cut one hangs up', async () => {
  const port = await freePort();
  const echo = createServer((socket) => socket.pipe(socket)).listen(port, '127.0.0.1');
  const proxy = await startProxy(port);
  onTestFinished(async () => {
    await proxy.close();
    echo.close();
  });
  let heard = '';
  const client = connect(proxy.port, '127.0.0.1').on('data', (chunk) => (heard += chunk));

  client.write('a');
  await expect.poll(() => heard).toBe('a');
  proxy.stall();
  client.write('b');
  await sleep(100);
  expect(heard).toBe('a');
  proxy.heal();
  await expect.poll(() => heard).toBe('ab');
  proxy.cut();
  await once(client, 'close');
});
