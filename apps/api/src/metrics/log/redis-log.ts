import type { Cluster, Redis } from 'ioredis';
import { LATE_LIMIT_MS, MINUTE_MS, SECONDS_KEPT_MS } from '../series/time';
import { within } from '../within';
import { MetricLog, PAGE_ENTRIES, type LogEntry, type Parcel } from './metric-log';

/** One hash tag, so that a script may use these keys together on Redis Cluster. */
const PREFIX = 'spillway:{metrics}';
const STREAM = `${PREFIX}:log`;
const CLAIMS = `${PREFIX}:claims`;

const CLAIM_KEPT_MS = LATE_LIMIT_MS + 30_000;
const CLAIM_DEADLINE_MS = 500;
/** A late report may well have reached another replica, so its answer is worth a longer wait. */
const LATE_CLAIM_DEADLINE_MS = 5_000;

/** How long an entry stays for slower replicas once Postgres has it. */
export const RELEASED_KEPT_MS = 2 * MINUTE_MS;

const NOW = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)`;

const CLAIM = `${NOW}
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - ${CLAIM_KEPT_MS})
local fresh = {}
for i, report in ipairs(ARGV) do fresh[i] = redis.call('ZADD', KEYS[1], 'NX', now, report) end
redis.call('PEXPIRE', KEYS[1], ${CLAIM_KEPT_MS})
return fresh`;

// The stream is cut by age as well, so that it stays bounded while Postgres is away.
const APPEND = `${NOW}
if tonumber(ARGV[2]) <= tonumber(redis.call('GET', KEYS[2]) or 0) then return end
redis.call('XADD', KEYS[1], 'MINID', '~', string.format('%d', now - ${SECONDS_KEPT_MS}), '*',
  'origin', ARGV[1], 'serial', ARGV[2], 'batch', ARGV[3])
redis.call('PEXPIRE', KEYS[1], ${SECONDS_KEPT_MS})
redis.call('SET', KEYS[2], ARGV[2], 'PX', ${SECONDS_KEPT_MS})`;

/** The log that replicas share, as a Redis stream. */
export class RedisLog extends MetricLog {
  readonly name = 'redis';
  readonly isShared = true;
  private unansweredClaims = 0;

  constructor(private readonly redis: Redis | Cluster) {
    super();
  }

  get isOpen(): boolean {
    return this.redis.status === 'ready';
  }

  /**
   * Without an answer every report counts as new: the replica's own check has passed it. The claim is
   * sent even when nobody waits for it, so that another replica can learn of it.
   */
  async claim(reports: readonly string[], late = false): Promise<boolean[]> {
    const lagging = this.unansweredClaims++ > 0;
    const reply = this.redis
      .eval(CLAIM, 1, CLAIMS, ...reports)
      .catch(() => [])
      .finally(() => this.unansweredClaims--) as Promise<number[]>;
    const deadlineMs = late ? LATE_CLAIM_DEADLINE_MS : CLAIM_DEADLINE_MS;
    const fresh = lagging && !late ? [] : await within(deadlineMs, reply, []);
    return reports.map((_, index) => fresh[index] !== 0);
  }

  async append({ origin, serial, bytes }: Parcel): Promise<void> {
    await this.redis.eval(APPEND, 2, STREAM, `${PREFIX}:appended:${origin}`, origin, serial, bytes);
  }

  async after(position: string): Promise<LogEntry[]> {
    const entries = await this.redis.xrangeBuffer(
      STREAM,
      `(${position}`,
      '+',
      'COUNT',
      PAGE_ENTRIES,
    );
    return entries.map(([id, [, origin, , serial, , bytes]]) => ({
      position: String(id),
      origin: String(origin),
      serial: Number(String(serial)),
      bytes: bytes!,
    }));
  }

  async release(position: string): Promise<void> {
    const appendedAtMs = Number.parseInt(position);
    await this.redis.xtrim(STREAM, 'MINID', '~', Math.max(0, appendedAtMs - RELEASED_KEPT_MS));
  }
}
