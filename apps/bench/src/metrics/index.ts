import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DASHBOARD_SOCKET_PATH,
  SDK_SOCKET_PATH,
  type Metrics,
  type WatchMessage,
} from '@spillway/contracts';
import { spawnApi, startPostgres, startRedis, type ApiProcess } from '@spillway/testbed';
import { WebSocket } from 'ws';
import { formatFigure, type Row } from '../row';
import { CALLS_PER_S, markOf, reportFrame, RESOURCES, resourcesJson } from './reports';

const INSTANCES = 1_000;
const WARM_UP_S = 5;
const MEASURED_S = 20;
const TARGET_DELAY_MS = 2_000;
/** The watch socket gives rates over this many seconds. */
const RATE_WINDOW_S = 3;

/** Has the server print the CPU time of all its threads when it gets SIGUSR2. */
const CPU_PROBE = `--import=data:text/javascript,${encodeURIComponent(
  `process.on("SIGUSR2",()=>{const c=process.cpuUsage();console.log("cpuUs="+(c.user+c.system)+";")})`,
)}`;

export async function run(): Promise<Row[]> {
  const embedded = await measure('embedded', {});
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  try {
    const env = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
    return [...embedded, ...(await measure('Postgres and Redis', env))];
  } finally {
    await Promise.all([postgres.close(), redis.close()]);
  }
}

async function measure(setting: string, env: Record<string, string>): Promise<Row[]> {
  const api = await spawnApi({ env: { ...env, NODE_OPTIONS: CPU_PROBE } });
  const sockets: WebSocket[] = [];
  const open = async (path: string): Promise<WebSocket> => {
    const socket = new WebSocket(`${api.url}${path}?environment=default&service=bench`, {
      headers: { authorization: `Bearer ${api.adminToken}` },
    });
    sockets.push(socket);
    await once(socket, 'open');
    return socket;
  };
  try {
    const bodies = Array.from({ length: INSTANCES }, resourcesJson);
    const shownAtMs = watchMarks(await open(DASHBOARD_SOCKET_PATH));
    const instances: WebSocket[] = [];
    for (let pid = 0; pid < INSTANCES; pid++) {
      const socket = await open(SDK_SOCKET_PATH);
      const identity = { bootId: `i${pid}`, hostname: 'bench', pid, sdkVersion: '0', labels: {} };
      socket.send(JSON.stringify({ type: 'hello', ...identity }));
      // The server drops an instance that is silent while the others are still connecting.
      const applied = JSON.stringify({ type: 'applied', hash: null, revision: 0, skipped: [] });
      instances.push(socket.on('message', () => socket.send(applied)));
    }
    for (const socket of instances) socket.removeAllListeners('message');

    const firstMs = Math.floor(Date.now() / 1_000) * 1_000;
    const seconds = Array.from({ length: WARM_UP_S + MEASURED_S }, (_, i) => firstMs + i * 1_000);
    let before = { cpuMs: 0, atMs: 0 };
    for (const [sequence, secondMs] of seconds.entries()) {
      await sleep(Math.max(0, secondMs + 1_000 - Date.now()));
      if (sequence === WARM_UP_S) before = await cpuTime(api);
      instances.forEach((socket, i) => socket.send(reportFrame(bodies[i]!, sequence, secondMs)));
    }
    await sleep(Math.max(0, seconds.at(-1)! + 2_000 - Date.now()));
    const after = await cpuTime(api);
    await sleep(TARGET_DELAY_MS);
    await expectAdmitted(api, seconds.length * INSTANCES * RESOURCES * CALLS_PER_S);

    const share = (after.cpuMs - before.cpuMs) / (after.atMs - before.atMs);
    // From the start of the second: what happened then has waited longest.
    const delayMs = Math.max(
      ...seconds.slice(WARM_UP_S).map((atMs) => (shownAtMs.get(markOf(atMs)) ?? Infinity) - atMs),
    );
    const work = `Metrics in, 1,000 instances × ${RESOURCES} resources (${setting})`;
    const row = (what: string, figure: string, target: string, met: boolean): Row => ({
      work: `${work}: ${what}`,
      spillway: figure,
      peer: '',
      result: figure,
      target,
      met,
    });
    return [
      row('CPU', formatFigure(share, 'cores'), '1 core', share <= 1),
      row('worst delay', formatFigure(delayMs, 'ms'), '2 s', delayMs <= TARGET_DELAY_MS),
    ];
  } finally {
    for (const socket of sockets) socket.terminate();
    await api.close();
  }
}

/** When each second's mark first showed with every instance's part in it. */
function watchMarks(socket: WebSocket): Map<string, number> {
  const shownAtMs = new Map<string, number>();
  socket.on('message', (data) => {
    const message = JSON.parse(String(data)) as WatchMessage;
    if (message.type !== 'status') return;
    for (const { rule, perS } of message.status.resources[0]?.refusedBy ?? []) {
      const whole = Math.round(perS * RATE_WINDOW_S) >= INSTANCES;
      if (whole && !shownAtMs.has(rule)) shownAtMs.set(rule, Date.now());
    }
  });
  return shownAtMs;
}

async function cpuTime(api: ApiProcess): Promise<{ cpuMs: number; atMs: number }> {
  const seen = api.output().length;
  process.kill(api.pid, 'SIGUSR2');
  const atMs = performance.now();
  const [, cpuUs] = await api.until(() => /cpuUs=(\d+);/.exec(api.output().slice(seen)));
  return { cpuMs: Number(cpuUs) / 1_000, atMs };
}

async function expectAdmitted(api: ApiProcess, sent: number): Promise<void> {
  const response = await fetch(
    `${api.url}/api/v1/environments/default/services/bench/metrics?range=15m`,
    { headers: { authorization: `Bearer ${api.adminToken}` } },
  );
  const { admitted } = ((await response.json()) as Metrics).summary;
  if (admitted !== sent) throw new Error(`The server counted ${admitted} of ${sent} calls`);
}
