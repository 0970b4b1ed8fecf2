/// <reference types="vite/client" />
import { cpus } from 'node:os';
import type { Row } from './row';

const suites = Object.entries(import.meta.glob<{ run(): Promise<Row[]> }>('./*/index.ts')).map(
  ([path, load]) => ({ name: path.split('/')[1]!, load }),
);

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !suites.some((suite) => suite.name === name));
if (unknown.length > 0) {
  const known = suites.map(({ name }) => name).join(', ');
  console.error(`No benchmark is named ${unknown.join(', ')}. There are: ${known}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${process.arch}, ${cpus().length} cores\n`);
console.log('| Work | Spillway | Peer | Result | Target | |\n|---|---|---|---|---|---|');
for (const { name, load } of suites) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  for (const { work, spillway, peer, result, target, met } of await (await load()).run()) {
    const verdict = met === undefined ? '' : met ? 'met' : 'MISSED';
    console.log(`| ${[work, spillway, peer, result, target, verdict].join(' | ')} |`);
    if (met === false) process.exitCode = 1;
  }
}
