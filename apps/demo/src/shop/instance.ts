import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Dependencies } from './app';

export interface InstanceSettings extends Dependencies {
  name: string;
  /** Of the control plane. */
  url: string;
  token: string;
  cacheDir: string;
}

export interface Instance {
  name: string;
  url: string;
  close(): Promise<void>;
}

/** Runs one instance of the shop in a process of its own. The build makes its file of main.ts. */
export async function startInstance(settings: InstanceSettings): Promise<Instance> {
  const child = fork(new URL('demo-shop.js', import.meta.url));
  const exited = once(child, 'exit');
  child.send(settings);
  const [url] = await Promise.race([
    once(child, 'message'),
    exited.then(() => Promise.reject(new Error(`${settings.name} ended while it was starting.`))),
  ]);
  return {
    name: settings.name,
    url,
    async close() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
