import { startRedis, type RedisServer } from './redis';

const MASTER_NAME = 'spillway';

export interface RedisSentinel {
  readonly url: string;
  /** The first master, then its replica. */
  readonly nodes: readonly RedisServer[];
  /** Kills the master and returns at once; the replica takes over a second or two later. Works once. */
  killMaster(): Promise<void>;
  /** Resolves when the sentinel names the replica as master. */
  failedOver(): Promise<void>;
  close(): Promise<void>;
}

/** Starts a master, a replica in step with it, and a sentinel that is ready to promote it. */
export async function startRedisSentinel(): Promise<RedisSentinel> {
  const master = await startRedis({ config: ['repl-diskless-sync-delay 0'] });
  const replica = await startRedis({ config: [`replicaof 127.0.0.1 ${master.port}`] });
  await replica.until(['INFO', 'replication'], 'master_link_status:up');
  const sentinel = await startRedis({
    sentinel: true,
    config: [
      `sentinel monitor ${MASTER_NAME} 127.0.0.1 ${master.port} 1`,
      `sentinel down-after-milliseconds ${MASTER_NAME} 1500`,
      `sentinel failover-timeout ${MASTER_NAME} 4000`,
    ],
  });
  await sentinel.until(['SENTINEL', 'REPLICAS', MASTER_NAME], 'master-link-status\nok');

  return {
    url: `redis+sentinel://127.0.0.1:${sentinel.port}/${MASTER_NAME}`,
    nodes: [master, replica],
    killMaster: () => master.stop(),
    failedOver: () =>
      sentinel.until(['SENTINEL', 'GET-MASTER-ADDR-BY-NAME', MASTER_NAME], String(replica.port)),
    close: async () => void (await Promise.all([sentinel, replica, master].map((s) => s.close()))),
  };
}
