// Instances at the level of the wire: each has its socket, acknowledges snapshots and reports each
// second, at the moment at which the SDK does. None compiles rules or decides anything.
import { setTimeout as sleep } from 'node:timers/promises';
import { SDK_SOCKET_PATH } from '@spillway/contracts';
import { WebSocket } from 'ws';
import { reporter } from './reports';
import { serviceName, serviceOf, sizeOf } from './size';

export type FleetNews =
  | { type: 'connected' }
  /** Every instance of the large service has this revision. */
  | { type: 'pushed'; revision: number }
  | { type: 'counts'; reports: number; drops: number };

const CONNECTING_AT_ONCE = 500;
const RETRY_MS = 1_000;

const [url, token, times] = process.argv.slice(2) as [string, string, string];
const size = sizeOf(Number(times));
const tell = (news: FleetNews): void => void process.send!(news);
const reporters = Array.from({ length: size.instances }, (_, index) => reporter(index, size));
const open = new Map<number, WebSocket>();
const holders = new Map<number, Set<number>>();
const counts = { reports: 0, drops: 0 };

function connect(instance: number, ready: () => void): void {
  const service = serviceOf(instance, size);
  const socket = new WebSocket(
    `${url}${SDK_SOCKET_PATH}?environment=default&service=${serviceName(service)}`,
    { headers: { authorization: `Bearer ${token}` }, perMessageDeflate: false },
  );
  socket.on('open', () => {
    const identity = { bootId: `i${instance}`, hostname: `host-${instance}`, pid: 1 };
    socket.send(JSON.stringify({ type: 'hello', ...identity, sdkVersion: '0.1.0', labels: {} }));
  });
  socket.on('message', (data: Buffer) => {
    const head = data.toString('latin1', 0, 400);
    if (head.startsWith('{"type":"heartbeat"')) return;
    const hash = /"hash":"(.+?)"/.exec(head)![1];
    const revision = Number(/"revision":(\d+)/.exec(head)![1]);
    socket.send(JSON.stringify({ type: 'applied', hash, revision, skipped: [] }));
    open.set(instance, socket);
    ready();
    if (service !== 0) return;
    const all = (holders.get(revision) ?? new Set()).add(instance);
    holders.set(revision, all);
    if (all.size === size.instances / 5) tell({ type: 'pushed', revision });
  });
  socket.on('error', () => undefined);
  socket.on('close', () => {
    if (open.delete(instance)) counts.drops++;
    setTimeout(() => connect(instance, ready), RETRY_MS);
  });
}

async function report(): Promise<never> {
  for (;;) {
    await sleep(1_005 - (Date.now() % 1_000));
    const secondMs = Math.floor(Date.now() / 1_000) * 1_000 - 1_000;
    for (const [instance, socket] of open) socket.send(reporters[instance]!(secondMs));
    counts.reports += open.size;
  }
}

process.on('disconnect', () => process.exit());
process.on('message', () => tell({ type: 'counts', ...counts }));
void report();

let next = 0;
await Promise.all(
  Array.from({ length: CONNECTING_AT_ONCE }, async () => {
    while (next < size.instances) await new Promise<void>((ready) => connect(next++, ready));
  }),
);
tell({ type: 'connected' });
