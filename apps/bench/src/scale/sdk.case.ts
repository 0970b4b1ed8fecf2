import { strictEqual } from 'node:assert';
import { Spillway, type Decision } from '@spillway/sdk';
import { answer } from '../isolate';
import { policyOf, rulesOf, sizeOf } from './size';

export interface SdkCost {
  loadMs: number;
  decisionNs: number;
  bytes: number;
}

const size = sizeOf(Number(process.argv[2]));
const paths = Array.from({ length: rulesOf(0, size) }, (_, n) => `/api/area-${n}/7`);
const { rules } = policyOf(0, size);

function usedBytes(): number {
  gc!();
  gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1_000;
}

/** One call for each key, spread over all rules. */
function pass(left: number): void {
  for (let n = 0; n < size.keys; n++) {
    const attributes = { method: 'GET', path: paths[n % paths.length], user: `user-${n}` };
    const { remaining } = spillway.check('request', attributes) as Decision;
    if (n === size.keys - 1) strictEqual(remaining, left);
  }
}

const before = usedBytes();
let spillway!: Spillway;
const loadMs = cpuMs(() => (spillway = new Spillway({ policy: { rules } })));
pass(99);
const bytes = usedBytes() - before;
const decisionNs = (cpuMs(() => pass(98)) * 1e6) / size.keys;
answer({ loadMs, decisionNs, bytes } satisfies SdkCost);
