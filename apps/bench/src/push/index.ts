import { once } from 'node:events';
import { spawnApi } from '@spillway/testbed';
import { forkCase, isolate } from '../isolate';
import { formatFigure, type Row } from '../row';
import type { Edit } from './workload';

const MOST_TIMES_THE_FLOOR = 4;

async function measureFloor(): Promise<number> {
  const server = forkCase('push/floor-server');
  try {
    const [port] = await once(server, 'message');
    return await isolate<number>('push/floor-clients', [`http://127.0.0.1:${port}`]);
  } finally {
    server.kill();
  }
}

async function measureFleet(edit: Edit): Promise<number> {
  const api = await spawnApi();
  try {
    return await isolate<number>('push/fleet', [api.url, api.adminToken, edit]);
  } finally {
    await api.close();
  }
}

/**
 * One process serves (`spillway serve` on its embedded database, or bare `ws`) and one holds all 1,000
 * receivers, so their work is done in turn on one core, where a real fleet does it side by side.
 */
export async function run(): Promise<Row[]> {
  const floorMs = await measureFloor();
  const rows: Row[] = [];
  for (const edit of ['one rule', 'every rule'] as const) {
    const p99Ms = await measureFleet(edit);
    rows.push({
      work: `Save of a 10 KB policy (${edit} edited) → applied on 1,000 instances, P99`,
      spillway: formatFigure(p99Ms, 'ms'),
      peer: `bare ws broadcast ${formatFigure(floorMs, 'ms')}`,
      result: `${(p99Ms / floorMs).toFixed(2)}× the floor`,
      ...(edit === 'one rule'
        ? {
            target: `${MOST_TIMES_THE_FLOOR}× at most`,
            met: p99Ms <= MOST_TIMES_THE_FLOOR * floorMs,
          }
        : { target: '' }),
    });
  }
  return rows;
}
