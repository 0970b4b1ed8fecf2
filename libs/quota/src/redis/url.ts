import type { ConnectionOptions } from 'node:tls';
import type { RedisOptions } from 'ioredis';

export interface RedisAddress {
  readonly topology: 'single' | 'sentinel' | 'cluster';
  readonly nodes: { host: string; port: number }[];
  /** Credentials, database, TLS and the Sentinel master's name. */
  readonly options: Pick<
    RedisOptions,
    'username' | 'password' | 'db' | 'name' | 'sentinelPassword'
  > & { tls?: ConnectionOptions };
}

const FORM = /^redis(s?)(?:\+(sentinel|cluster))?:\/\/(?:([^/?]*)@)?([^/?]+)(.*)$/i;

/** An error never quotes the URL, which may hold a password. */
export function parseRedisUrl(url: string): RedisAddress {
  const [, secure, kind = 'single', credentials = '', hosts, rest] = FORM.exec(url.trim()) ?? [];
  const topology = kind.toLowerCase() as RedisAddress['topology'];
  const urls = hosts?.split(',').map((host) => `redis://${credentials}@${host}${rest}`);
  if (!urls?.every((each) => URL.canParse(each))) {
    throw new TypeError(
      'A Redis URL must look like redis://host:port, rediss://host:port, ' +
        'redis+sentinel://host:port,host:port/MASTER or redis+cluster://host:port,host:port',
    );
  }
  if (topology === 'single' && urls.length > 1) {
    throw new TypeError(
      'A Redis URL with several hosts needs redis+sentinel:// or redis+cluster://',
    );
  }
  if (/%(?![\da-f]{2})/i.test(url)) throw new TypeError('A "%" in a Redis URL must be written %25');
  const parsed = urls.map((each) => new URL(each));
  const { username, password, pathname, searchParams } = parsed[0]!;
  const path = pathname.split('/').filter(Boolean).map(decodeURIComponent);
  const name = topology === 'sentinel' ? path.shift() : undefined;
  if (topology === 'sentinel' && !name) {
    throw new TypeError('A redis+sentinel:// URL must end in the name of the master');
  }
  if (!/^\d*$/.test(path.join('/'))) {
    throw new TypeError('The database in a Redis URL must be a number');
  }
  return {
    topology,
    nodes: parsed.map(({ hostname, port }) => ({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port) || (topology === 'sentinel' ? 26379 : 6379),
    })),
    options: {
      name,
      db: Number(path[0] ?? 0),
      username: decodeURIComponent(username) || undefined,
      password: decodeURIComponent(password) || undefined,
      sentinelPassword: searchParams.get('sentinelPassword') ?? undefined,
      tls: secure ? {} : undefined,
    },
  };
}
