import { freePort } from './free-port';
import { startRedis, type RedisServer } from './redis';

const SLOT_RANGES = [
  [0, 5460],
  [5461, 10_922],
  [10_923, 16_383],
] as const;

export interface RedisCluster {
  readonly url: string;
  readonly nodes: readonly RedisServer[];
  close(): Promise<void>;
}

/** Starts a Redis Cluster of three masters. */
export async function startRedisCluster(): Promise<RedisCluster> {
  const members = await Promise.all(
    SLOT_RANGES.map(async (slots, index) => {
      const busPort = await freePort();
      const node = await startRedis({ config: ['cluster-enabled yes', `cluster-port ${busPort}`] });
      await node.command('CLUSTER', 'ADDSLOTSRANGE', ...slots);
      await node.command('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
      return { node, busPort };
    }),
  );
  for (const [index, { node }] of members.entries()) {
    const next = members[(index + 1) % members.length]!;
    await node.command('CLUSTER', 'MEET', '127.0.0.1', next.node.port, next.busPort);
  }
  const nodes = members.map(({ node }) => node);
  await Promise.all(nodes.map((node) => node.until(['CLUSTER', 'INFO'], 'cluster_state:ok')));

  return {
    url: `redis+cluster://${nodes.map(({ port }) => `127.0.0.1:${port}`).join(',')}`,
    nodes,
    close: async () => void (await Promise.all(nodes.map((node) => node.close()))),
  };
}
