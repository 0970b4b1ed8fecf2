import { startRedis } from '@spillway/testbed';
import { beside, type Row } from '../row';
import { medians } from '../timing';

const PEER = 'rate-limiter-flexible';

export async function run(): Promise<Row[]> {
  const redis = await startRedis();
  const row = async (work: string, mode: string, times: number): Promise<Row> => {
    const rates = await medians('redis/rate', ['spillway', PEER], mode, redis.url);
    const peer = { name: `${PEER}, pipelined`, value: rates[PEER] };
    return beside(work, 'decisions/s', rates.spillway, peer, times);
  };
  try {
    return [
      await row('Exact decisions on Redis, 128 in flight, 8,192 keys', 'exact', 3),
      await row('Leased decisions on one busy key', 'leased', 40),
    ];
  } finally {
    await redis.close();
  }
}
