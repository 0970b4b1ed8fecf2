import { once } from 'node:events';
import { importEnvoy } from '@spillway/importers';
import { freePort, spawnApi, type ApiProcess } from '@spillway/testbed';
import { forkCase } from '../isolate';
import { formatFigure, type Row } from '../row';
import { overGrpc, overHttp, SERVICE, type Connect } from './connections';
import { load, type Load } from './load';

const CONNECTIONS = [100, 500, 1_000];
const FIRST_WARM_UP_MS = 3_000;
const WARM_UP_MS = 1_000;
const MEASURE_MS = 4_000;
const LEAST_SHARE_OF_BARE = 0.5;

/** One limit for each user, which nobody reaches. */
const CONFIG = `
domain: ${SERVICE}
descriptors:
  - key: user
    rate_limit: { unit: minute, requests_per_unit: 1000000 }
`;

/** Saves the policy, and gives a token for its callers. */
async function prepare({ url, adminToken }: ApiProcess): Promise<string> {
  const call = async (method: string, path: string, body: object): Promise<unknown> => {
    const headers = { authorization: `Bearer ${adminToken}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1/${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  const { policy } = importEnvoy([{ name: 'bench.yaml', text: CONFIG }]);
  await call('PUT', `environments/default/services/${SERVICE}/policy`, policy);
  const created = await call('POST', 'tokens', { name: 'bench', role: 'sdk' });
  return (created as { token: string }).token;
}

function describe({ perS, p99Ms }: Load): string {
  return `${formatFigure(perS, 'requests/s')}, P99 ${formatFigure(p99Ms, 'ms')}`;
}

function rowsOf(count: number, bare: Load, check: Load, grpc: Load): Row[] {
  if (bare.errors > 0) throw new Error(`The bare route failed ${bare.errors} requests`);
  const at = `at ${count.toLocaleString('en')} connections`;
  const share = check.perS / bare.perS;
  return [
    {
      work: `\`check\` ${at}`,
      spillway: describe(check),
      peer: `bare Fastify ${describe(bare)}`,
      result: `${share.toFixed(2)}×, ${check.errors} errors`,
      target: `${LEAST_SHARE_OF_BARE}×, no errors`,
      met: share >= LEAST_SHARE_OF_BARE && check.errors === 0,
    },
    {
      work: `Envoy's gRPC ${at}`,
      spillway: describe(grpc),
      peer: '',
      result: `${grpc.errors} errors`,
      target: 'no errors',
      met: grpc.errors === 0,
    },
  ];
}

/** `spillway serve` on its embedded database, asked about 8,192 users in turn by this process. */
export async function run(): Promise<Row[]> {
  const grpcPort = await freePort();
  const api = await spawnApi({ env: { SPILLWAY_GRPC_PORT: String(grpcPort) } });
  const floor = forkCase('checks/bare');
  try {
    const [floorPort] = await once(floor, 'message');
    const token = await prepare(api);
    const bare = overHttp(floorPort, token, '{"allowed":true');
    const check = overHttp(api.port, token, '{"allowed":true,"rule":"user"');
    const grpc = overGrpc(grpcPort, token);
    const rows: Row[] = [];
    for (const count of CONNECTIONS) {
      const warmUpMs = rows.length === 0 ? FIRST_WARM_UP_MS : WARM_UP_MS;
      const measure = (connect: Connect): Promise<Load> =>
        load(connect, count, warmUpMs, MEASURE_MS);
      rows.push(...rowsOf(count, await measure(bare), await measure(check), await measure(grpc)));
    }
    return rows;
  } finally {
    floor.kill();
    await api.close();
  }
}
