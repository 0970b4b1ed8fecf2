// One instance of the shop. `startInstance` forks it and sends its settings.
import { once } from 'node:events';
import { Spillway } from '@spillway/sdk';
import { listen } from '../listen';
import { createShop } from './app';
import type { InstanceSettings } from './instance';

// Ctrl-C reaches every process of the terminal. The parent decides the order in which they end.
process.on('SIGINT', () => {});
// The channel also closes when the parent is killed, so no instance is left behind.
const released = once(process, 'disconnect');

const [settings] = (await once(process, 'message')) as [InstanceSettings];
const { name, url, token, cacheDir } = settings;

const spillway = new Spillway({
  url,
  token,
  service: 'shop',
  labels: { instance: name },
  cacheDir,
  drills: true,
});
await spillway.ready();
const shop = await listen(createShop(spillway, settings));
if (process.connected) process.send?.(shop.url);

await released;
shop.close();
await spillway.close();
