// Preloaded into replicas and instances. It records their memory, and where they listen.
import { subscribe } from 'node:diagnostics_channel';
import { setInterval } from 'node:timers';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { isMainThread } from 'node:worker_threads';
import { record } from './record.js';

const { FAULTS_SAMPLE_MS, FAULTS_LEAK } = process.env;
const leaked = [];

if (isMainThread) {
  subscribe('tracing:net.server.listen:asyncEnd', ({ server }) => {
    record('listen', { address: server.address().address });
  });
}

if (isMainThread && FAULTS_SAMPLE_MS) {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  setInterval(() => {
    if (FAULTS_LEAK) leaked.push(new Array(1_000_000).fill(0.5));
    collect();
    // Counters live in typed arrays, which are outside the heap proper.
    const { heapUsed, external, rss } = process.memoryUsage();
    record('memory', { heapBytes: heapUsed + external, rssBytes: rss });
  }, Number(FAULTS_SAMPLE_MS)).unref();
}
