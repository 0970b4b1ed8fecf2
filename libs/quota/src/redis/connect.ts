import type { Cluster, ClusterOptions, Redis, RedisOptions } from 'ioredis';
import { backgroundConnector, keepInBackground, reconnectDelayMs } from './background';
import { parseRedisUrl } from './url';

export type RedisClient = Redis | Cluster;

export interface ConnectOptions {
  /** The connection never keeps the process alive. End it with `disconnect()`, not `quit()`. */
  unref?: boolean;
  /** Hears of each failed attempt to connect. */
  onError?: (error: Error) => void;
}

/** A connection that owes a reply and stays silent for this long is dropped and made again. */
const SILENCE_MS = 2_000;

type NodeOptions = Omit<RedisOptions, 'replyMapping'>;

const neverReplaying = new WeakSet<RedisClient>();

function nodeOptions({ unref }: ConnectOptions): NodeOptions {
  return {
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    enableAutoPipelining: false,
    keyPrefix: '',
    connectTimeout: SILENCE_MS,
    socketTimeout: SILENCE_MS,
    disconnectTimeout: unref ? 0 : 200,
    // A master that was demoted answers READONLY. `true` reconnects without sending again.
    reconnectOnError: (error: Error) => error.message.includes('READONLY'),
  };
}

function singleOptions(options: ConnectOptions): NodeOptions {
  const retryStrategy = options.unref ? () => null : reconnectDelayMs;
  return {
    ...nodeOptions(options),
    lazyConnect: false,
    enableOfflineQueue: false,
    retryStrategy,
    sentinelRetryStrategy: retryStrategy,
    sentinelCommandTimeout: SILENCE_MS / 2,
    failoverDetector: !options.unref,
  };
}

function clusterOptions(
  options: ConnectOptions,
  node: ClusterOptions['redisOptions'],
): ClusterOptions {
  return {
    lazyConnect: false,
    enableOfflineQueue: false,
    enableAutoPipelining: false,
    keyPrefix: '',
    scaleReads: 'master',
    // With a delay here, ioredis would send a command again after its connection closed.
    retryDelayOnFailover: 0,
    retryDelayOnClusterDown: 0,
    slotsRefreshInterval: options.unref ? 0 : 5_000,
    clusterRetryStrategy: options.unref ? () => null : reconnectDelayMs,
    redisOptions: {
      ...node,
      ...nodeOptions(options),
      ...(options.unref && { Connector: backgroundConnector }),
    },
  };
}

/**
 * A node would connect on its first command, and fail those that follow it meanwhile. It must not
 * connect before the Cluster is ready, or the ready check is among the commands that fail.
 */
function connectNodesEarly(cluster: Cluster): void {
  const wake = (): void => {
    if (cluster.status !== 'ready') return;
    for (const node of cluster.nodes()) if (node.status === 'wait') node.connect().catch(() => {});
  };
  cluster.on('ready', wake).on('+node', () => setImmediate(wake));
}

function adopt(client: RedisClient, options: ConnectOptions): RedisClient {
  client.on('error', options.onError ?? (() => {}));
  if (options.unref) keepInBackground(client);
  if (isCluster(client)) connectNodesEarly(client);
  neverReplaying.add(client);
  return client;
}

export function isCluster(client: RedisClient): client is Cluster {
  return client.isCluster;
}

/** Whether `connectRedis` made the client. */
export function neverReplays(client: RedisClient): boolean {
  return neverReplaying.has(client);
}

/** A new connection to where `client` goes, which behaves as those of `connectRedis` do. */
export function duplicateRedis(client: RedisClient, options: ConnectOptions = {}): RedisClient {
  const copy = isCluster(client)
    ? client.duplicate([], clusterOptions(options, client.options.redisOptions))
    : client.duplicate(singleOptions(options));
  return adopt(copy, options);
}

/**
 * Opens a connection to a URL, or a second one to where a client goes, without waiting for the
 * server. It reconnects for ever. A command is sent at most once, and fails at once while the
 * connection is not ready.
 */
export async function connectRedis(
  source: string | RedisClient,
  options: ConnectOptions = {},
): Promise<RedisClient> {
  if (typeof source !== 'string') return duplicateRedis(source, options);
  const { topology, nodes, options: access } = parseRedisUrl(source);
  const { Cluster, Redis } = await import('ioredis');
  if (topology === 'cluster') {
    return adopt(new Cluster(nodes, clusterOptions(options, access)), options);
  }
  const where =
    topology === 'single'
      ? nodes[0]
      : { sentinels: nodes, enableTLSForSentinelMode: !!access.tls, sentinelTLS: access.tls };
  return adopt(new Redis({ ...where, ...access, ...singleOptions(options) }), options);
}
