import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { DEFAULT_PORT } from '@spillway/contracts';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Each option wins over its environment variable. */
export interface ServerOptions {
  port?: number;
  /** For Envoy's gRPC protocol, which is not served without it. */
  grpcPort?: number;
  host?: string;
  dataDir?: string;
  databaseUrl?: string;
  redisUrl?: string;
  adminToken?: string;
  logLevel?: LogLevel;
  /** The built dashboard. Without it the server has only its API. */
  dashboardDir?: string;
  /** Defaults to the environment of the process. */
  env?: NodeJS.ProcessEnv;
  /** Other lengths for periods and timeouts, by name. */
  intervalsMs?: Record<string, number>;
}

/** `ipaddr` alone would read "2", meant as a count of hops, as 0.0.0.2. */
const isAddressRange = (text: string): boolean =>
  isIP(text.split('/')[0]!) > 0 && (ipaddr.isValid(text) || ipaddr.isValidCIDR(text));

const PORT = 'must be a port, from 0 to 65535';
const port = z.coerce.number(PORT).int(PORT).min(0, PORT).max(65_535, PORT);
const databaseUrl = z.string().regex(/^postgres(ql)?:\/\//, 'must start with postgres://');
const adminToken = z
  .string()
  .min(32, 'must be 32 characters or more')
  .regex(/^[!-~]+$/, 'must be printable ASCII without spaces');
const publicUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' })
  .transform((text) => new URL(text))
  .refine((url) => url.href === `${url.origin}/`, 'must have no path, query or user')
  .transform((url) => url.origin);
const addressRanges = z
  .string()
  .transform((text) => text.split(/[\s,]+/).filter(Boolean))
  .refine(
    (ranges) => ranges.every(isAddressRange),
    'must be IP addresses or CIDR ranges, separated by commas',
  );
const logLevel = z
  .string()
  .toLowerCase()
  .pipe(z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(', ')}`));

export class Settings {
  readonly env: NodeJS.ProcessEnv;
  readonly port: number;
  readonly grpcPort?: number;
  readonly host: string;
  readonly dataDir: string;
  readonly databaseUrl?: string;
  readonly redisUrl?: string;
  readonly adminToken?: string;
  /** The origin that browsers use, when a proxy stands in front. */
  readonly publicUrl?: string;
  readonly trustedProxies: string[];
  readonly logLevel: LogLevel;
  readonly dashboardDir?: string;
  private readonly intervalsMs: Record<string, number>;

  /** Throws an error that names the setting at fault, but never its value. */
  constructor(options: ServerOptions = {}) {
    this.env = options.env ?? process.env;
    this.port = this.read('SPILLWAY_PORT', port, options.port) ?? DEFAULT_PORT;
    this.grpcPort = this.read('SPILLWAY_GRPC_PORT', port, options.grpcPort);
    this.host = this.read('SPILLWAY_HOST', z.string(), options.host) ?? '127.0.0.1';
    this.dataDir = resolve(
      this.read('SPILLWAY_DATA_DIR', z.string(), options.dataDir) ?? '.spillway',
    );
    this.databaseUrl = this.read('DATABASE_URL', databaseUrl, options.databaseUrl);
    this.redisUrl = this.read('REDIS_URL', z.string(), options.redisUrl);
    this.adminToken = this.read('SPILLWAY_ADMIN_TOKEN', adminToken, options.adminToken);
    this.publicUrl = this.read('SPILLWAY_PUBLIC_URL', publicUrl);
    this.trustedProxies = this.read('SPILLWAY_TRUSTED_PROXIES', addressRanges) ?? [];
    this.logLevel = this.read('SPILLWAY_LOG_LEVEL', logLevel, options.logLevel) ?? 'info';
    this.dashboardDir = options.dashboardDir && resolve(options.dashboardDir);
    this.intervalsMs = options.intervalsMs ?? {};
  }

  intervalMs(name: string, defaultMs: number): number {
    return this.intervalsMs[name] ?? defaultMs;
  }

  private read<T>(variable: string, schema: z.ZodType<T>, option?: unknown): T | undefined {
    const value = option ?? this.env[variable]?.trim();
    if (value === undefined || value === '') return undefined;
    const result = schema.safeParse(value);
    if (!result.success) throw new Error(`${variable} ${result.error.issues[0]!.message}.`);
    return result.data;
  }
}
