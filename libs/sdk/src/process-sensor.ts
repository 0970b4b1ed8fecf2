import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { posix } from 'node:path';
import { performance } from 'node:perf_hooks';
import { getHeapStatistics } from 'node:v8';
import type { ProcessSensor } from '@spillway/engine';

/** A container can be resized while it runs. */
const ALLOWANCE_KEPT_MS = 30_000;

function textAt(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** The cores that the process's control group and those above it allow; Infinity without a quota. */
export function cpuQuota(read: (path: string) => string = textAt): number {
  const groups = read('/proc/self/cgroup');
  const v1 = /^\d+:(?:[^:\n]*,)?cpu(?:,[^:\n]*)?:(\/.*)$/m.exec(groups)?.[1];
  let least = Infinity;
  for (let group = v1 ?? /^0::(\/.*)$/m.exec(groups)?.[1] ?? '/'; ; group = posix.dirname(group)) {
    const at = (file: string): string =>
      read(posix.join('/sys/fs/cgroup', v1 ? 'cpu' : '', group, file));
    const [quota, period] = v1
      ? [at('cpu.cfs_quota_us'), at('cpu.cfs_period_us')]
      : at('cpu.max').split(' ');
    const cores = Number(quota) / Number(period);
    if (cores > 0) least = Math.min(least, cores);
    if (group === '/') return least;
  }
}

/** Reads this process. It costs nothing until a rule asks for a reading. */
export class NodeSensor implements ProcessSensor {
  #last = { atMs: 0, usedMs: 0, idleMs: 0 };
  #allowed = { untilMs: 0, cores: 1, bytes: 1 };

  read(): ReturnType<ProcessSensor['read']> {
    const { user, system } = process.cpuUsage();
    const now = {
      atMs: performance.now(),
      usedMs: (user + system) / 1e3,
      idleMs: performance.nodeTiming.idleTime,
    };
    if (now.atMs >= this.#allowed.untilMs) {
      this.#allowed = {
        untilMs: now.atMs + ALLOWANCE_KEPT_MS,
        cores: Math.min(availableParallelism(), cpuQuota()),
        bytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
      };
    }
    const spanMs = Math.max(1, now.atMs - this.#last.atMs);
    const cores = (now.usedMs - this.#last.usedMs) / spanMs;
    const busy = 1 - (now.idleMs - this.#last.idleMs) / spanMs;
    this.#last = now;
    const heap = getHeapStatistics();
    // JavaScript has one thread and one heap, and either runs out however much the machine has left.
    return {
      busy,
      cpu: Math.min(1, Math.max(Math.min(busy, cores), cores / this.#allowed.cores)),
      memory: Math.max(
        process.memoryUsage.rss() / this.#allowed.bytes,
        heap.used_heap_size / heap.heap_size_limit,
      ),
    };
  }

  afterTurn(callback: () => void): void {
    setImmediate(callback);
  }
}
