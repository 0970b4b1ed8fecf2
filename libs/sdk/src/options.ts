import {
  DEFAULT_ENVIRONMENT,
  nameSchema,
  PolicyError,
  SILENCE_LIMIT_MS,
  textSchema,
  validateWith,
  type Policy,
} from '@spillway/contracts';
import { parseRedisUrl, type CounterStore } from '@spillway/quota';
import { z } from 'zod';
import type { Logger } from './logger';

/** An ioredis `Redis` or `Cluster`. Described by shape, so that the types work without ioredis. */
export interface RedisClient {
  readonly status: string;
  duplicate(): unknown;
}

export interface Timing {
  /** The longest that `ready()` waits. 2,000. */
  readyMs: number;
  /** The longest that opening a connection may take. 5,000. */
  handshakeMs: number;
  /** A connection on which nothing is heard for this long is replaced. 7,000. */
  silenceMs: number;
  /** The longest pause between two attempts to connect. 5,000. */
  reconnectMs: number;
  /** The longest that `close()` waits. 1,000. */
  closeMs: number;
}

export interface SpillwayOptions {
  /** The control plane, such as `https://spillway.example.com`. */
  url?: string;
  /** An `sdk` token. Required with `url`. */
  token?: string;
  /** Required with `url` or `redis`. */
  service?: string;
  /** `default` unless given. */
  environment?: string;
  /** Attributes of this instance, such as `version` and `zone`, which every request carries. */
  labels?: Record<string, string>;
  /** Standalone: the rules. Connected: the rules until the server or the cache has others. */
  policy?: Policy;
  /** Reaches shared counters directly, and follows pushes while the server is away. */
  redis?: string | RedisClient;
  /** Keeps shared counters somewhere other than the server or Redis. */
  store?: CounterStore;
  /** How many instances share `store`. Required unless `url` or `redis` counts them. */
  instances?: number;
  /** Where the last good rules are kept; `false` keeps none. `~/.cache/spillway` unless given. */
  cacheDir?: string | false;
  /** Warnings go to standard error unless given; `false` is silent. */
  logger?: Logger | false;
  /** The most keys that all rules together may hold. 1,000,000 unless given. */
  maxKeys?: number;
  /** IPv6 addresses that share this many leading bits are one client. 56 unless given. */
  ipv6Prefix?: number;
  /** How long a decision waits for the shared store. 50 unless given. */
  storeDeadlineMs?: number;
  /** What the server is sent for previews and for the refusal log. Both are on unless set to false. */
  record?: { traffic?: boolean; refusals?: boolean };
  /** Lets operators inject latency and errors into this instance's calls. Off unless true. */
  drills?: boolean;
  timing?: Partial<Timing>;
}

function hasMethod(value: unknown, name: string): boolean {
  return typeof (value as Record<string, unknown> | null)?.[name] === 'function';
}

function isRedis(value: unknown): boolean {
  return (
    typeof value === 'string' || (hasMethod(value, 'duplicate') && hasMethod(value, 'evalsha'))
  );
}

const delay = (fallbackMs: number): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).max(3_600_000).default(fallbackMs);

const optionsSchema = z
  .strictObject({
    url: z
      .url({ protocol: /^(http|ws)s?$/, error: 'must be an http:// or https:// address' })
      .optional(),
    // Trimmed, because a token read from a file ends in a newline.
    token: z
      .string()
      .trim()
      .regex(/^[!-~]+$/, 'must be a token: not empty, and without spaces')
      .optional(),
    service: nameSchema.optional(),
    environment: nameSchema.default(DEFAULT_ENVIRONMENT),
    labels: z
      .record(textSchema(200), textSchema(200))
      .refine((labels) => Object.keys(labels).length <= 32, 'are past the limit of 32')
      .default({}),
    policy: z.unknown().optional(),
    redis: z.custom<string | RedisClient>(isRedis, 'must be a URL or an ioredis client').optional(),
    store: z
      .custom<CounterStore>((store) => hasMethod(store, 'exchange'), 'must have an exchange method')
      .optional(),
    instances: z.int().min(1).optional(),
    cacheDir: z.union([z.string().min(1), z.literal(false)], 'must be a path or false').optional(),
    logger: z
      .custom<Logger | false>(
        (logger) => logger === false || hasMethod(logger, 'warn'),
        'must have a warn method, or be false',
      )
      .optional(),
    maxKeys: z.int().min(1).optional(),
    ipv6Prefix: z.int().min(1).max(128).optional(),
    storeDeadlineMs: z.number().positive().max(60_000).optional(),
    record: z
      .strictObject({ traffic: z.boolean().default(true), refusals: z.boolean().default(true) })
      .prefault({}),
    drills: z.boolean().default(false),
    timing: z
      .strictObject({
        readyMs: delay(2_000),
        handshakeMs: delay(5_000),
        silenceMs: delay(SILENCE_LIMIT_MS),
        reconnectMs: delay(5_000),
        closeMs: delay(1_000),
      })
      .prefault({}),
  })
  .superRefine(({ url, token, service, redis, policy, store, instances }, context) => {
    const need = (when: unknown, field: string, message: string): void => {
      if (when) context.addIssue({ code: 'custom', path: [field], message });
    };
    need(url && !token, 'token', 'is required with "url"');
    need((url || redis) && !service, 'service', 'is required with "url" or "redis"');
    const uncounted = store && !url && !redis;
    need(
      uncounted && !instances,
      'instances',
      'is required with "store", to divide a limit in an outage',
    );
    need(instances && !uncounted, 'instances', 'is only for a "store" without "url" or "redis"');
    need(token && !url, 'url', 'is required with "token"');
    need(!url && !redis && !token && policy === undefined, 'url', 'or "policy" is required');
  });

export type Settings = z.infer<typeof optionsSchema>;

/** Gives `options` as `schema` reads them, or throws a `TypeError` that names each bad one. */
export function readOptions<T>(owner: string, schema: z.ZodType<T>, options: unknown): T {
  try {
    return validateWith(schema, options);
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    // eslint-disable-next-line preserve-caught-error -- the message holds all of it
    throw new TypeError(`Invalid options for ${owner}:\n${error.message}`);
  }
}

export function readSettings(options: SpillwayOptions): Settings {
  const settings = readOptions('Spillway', optionsSchema, options);
  if (typeof settings.redis === 'string') parseRedisUrl(settings.redis);
  return settings;
}
