import type { ApiProcess } from '@spillway/testbed';

export interface Vitals {
  atMs: number;
  /** Of all threads, since the start. */
  cpuMs: number;
  rssBytes: number;
  /** Of the event loop, since the last reading. */
  delayP99Ms: number;
  delayMaxMs: number;
}

/** A Node option that has the server print its vitals when it gets SIGUSR2. */
export const VITALS_PROBE = `--import=data:text/javascript,${encodeURIComponent(`
  import { monitorEventLoopDelay } from "node:perf_hooks";
  const delay = monitorEventLoopDelay();
  delay.enable();
  process.on("SIGUSR2", () => {
    const { user, system } = process.cpuUsage();
    console.log("vitals=" + JSON.stringify({
      atMs: performance.now(), cpuMs: (user + system) / 1e3, rssBytes: process.memoryUsage.rss(),
      delayP99Ms: delay.percentile(99) / 1e6, delayMaxMs: delay.max / 1e6,
    }));
    delay.reset();
  });`)}`;

export async function vitalsOf(api: ApiProcess): Promise<Vitals> {
  const seen = api.output().length;
  process.kill(api.pid, 'SIGUSR2');
  const [, json] = await api.until(() => /vitals=(\{.*?\})/.exec(api.output().slice(seen)));
  return JSON.parse(json!) as Vitals;
}
