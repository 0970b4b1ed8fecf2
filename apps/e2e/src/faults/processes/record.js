import { openSync, writeSync } from 'node:fs';

const { FAULTS_JOURNAL, FAULTS_PROCESS } = process.env;
const file = openSync(FAULTS_JOURNAL, 'a');

/** Appends to the run's history before it returns, so that a kill cannot lose the event. */
export function record(type, event) {
  const own = { process: FAULTS_PROCESS, pid: process.pid, atMs: Date.now() };
  writeSync(file, `${JSON.stringify({ type, ...own, ...event })}\n`);
}
