import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { Stage } from './stage';

/** Faults that no promise allows, made from outside the product, to show that the run sees them. */
export const PLANTS = {
  'lost-cache': "an instance's cache is deleted before it restarts",
  'forgetful-store': 'Redis drops its counters ten times a second, with no outage',
  'lost-audit': 'a trigger in Postgres deletes every third audit entry',
  leak: 'the sampled processes keep 8 MB at each sample',
};

const FORGET = `for _, key in ipairs(redis.call('KEYS', 'spillway:count:*')) do
  redis.call('DEL', key)
end`;

const LOSE_AUDIT = `
  CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN DELETE FROM audit_entries WHERE id = NEW.id; RETURN NULL; END';
  CREATE TRIGGER lose AFTER INSERT ON audit_entries
    FOR EACH ROW WHEN (NEW.id % 3 = 0) EXECUTE FUNCTION lose()`;

/** Sets up the plants that live in the servers, and keeps them going until `stop`. */
export async function plant(
  { postgres, redis }: Stage,
  plants: readonly string[],
  stop: AbortSignal,
): Promise<void> {
  if (plants.includes('lost-audit')) {
    const client = new pg.Client(postgres.url);
    await client.connect();
    await client.query(LOSE_AUDIT).finally(() => client.end());
  }
  while (plants.includes('forgetful-store') && !stop.aborted) {
    // Redis may be down by a fault of the run's own.
    await redis.command('EVAL', FORGET, 0).catch(() => undefined);
    await sleep(100);
  }
}
