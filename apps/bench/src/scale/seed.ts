import pg from 'pg';
import { LARGE, type Size } from './size';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

/** A stored cell: its figures, then 101 buckets from 7 to 170 ms, of 31 calls each. */
export const CELL_CALLS = 3_131;
const CELL = `[[],${CELL_CALLS},30,3]\nm9G${'*G'.repeat(100)}`;
/** The large service's resources and rules that have a past of their own. */
const WITH_PAST = 10;

/**
 * Writes the past. Every service has its hours for `size.days`, and its SLA's minutes for the longest
 * burn window. The large one also has two days of minutes.
 */
export async function seedPast(url: string, { days, records, rules }: Size): Promise<void> {
  const nowMs = Date.now();
  const steps = (stepMs: number, spanMs: number): string => {
    const lastMs = (Math.floor((nowMs - 5 * MINUTE_MS) / stepMs) - 1) * stepMs;
    return `generate_series(${lastMs - spanMs + stepMs}, ${lastMs}, ${stepMs}) AS at_ms`;
  };
  const services = `(SELECT environment || '/' || name AS id FROM services ORDER BY 1) AS service`;
  const large = `(SELECT 'default/${LARGE}' AS id) AS service`;
  const rollups = (of: string, series: string, stepMs: number, spanMs: number): string => `
    INSERT INTO metric_rollups SELECT id, series, ${stepMs}, at_ms,
      CASE series WHEN 'coverage' THEN '${'f'.repeat(stepMs / 4_000)}' ELSE '${CELL}' END
    FROM ${of}, unnest(${series}) AS series, ${steps(stepMs, spanMs)}`;
  const totals = `ARRAY['"total"', 'coverage']`;
  const named = `ARRAY(SELECT format(name, n) FROM generate_series(0, ${WITH_PAST - 1}) AS n,
    unnest(ARRAY['"inbound:GET /api/area-%s/:id"', '"rule:rule-%s"']) AS name)`;
  const tallies = (stepMs: number, spanMs: number): string => `
    INSERT INTO sla_tallies SELECT id, ${stepMs}, at_ms, ${stepMs}, ${stepMs / 1e4}, ${stepMs}, 0
    FROM ${services}, ${steps(stepMs, spanMs)}`;
  // Half of the records are the large service's.
  const log = `generate_series(1, ${records}) AS n,
    (SELECT array_agg(name) AS names FROM services) AS every,
    LATERAL (SELECT now() - (${records} - n) * interval '${(days * DAY_MS) / records} ms' AS at,
      CASE n % 2 WHEN 0 THEN '${LARGE}' ELSE names[1 + n / 2 % cardinality(names)] END AS name) AS one`;

  const client = new pg.Client(url);
  await client.connect();
  try {
    for (const statement of [
      rollups(services, totals, HOUR_MS, days * DAY_MS),
      rollups(large, named, HOUR_MS, days * DAY_MS),
      rollups(large, `${totals} || ${named}`, MINUTE_MS, 2 * DAY_MS),
      tallies(DAY_MS, days * DAY_MS),
      tallies(HOUR_MS, days * DAY_MS),
      tallies(MINUTE_MS, 6 * HOUR_MS),
      `INSERT INTO audit_entries (at, actor, action, environment, service, summary)
        SELECT at, 'operator', 'policy.saved', 'default', name, 'Changed rule-' || n FROM ${log}`,
      `INSERT INTO events (message_id, at, kind, type, environment, service, actor, summary)
        SELECT 'msg_' || n, at, 'change', 'policy.saved', 'default', name, 'operator',
          'Changed rule-' || n FROM ${log}`,
      `INSERT INTO refusals (service, minute_ms, rule, revision, key, reason, resource, instance,
          other_instances, first_ms, last_ms, count)
        SELECT 'default/${LARGE}', at_ms / 60000 * 60000, 'rule-' || n % ${rules - 1}, 1, 'past-' || n,
          'rate', 'GET /api/area-0/:id', 'host-0:1', false, at_ms, at_ms, 1
        FROM generate_series(1, ${records}) AS n,
          LATERAL (SELECT ${nowMs} - n::bigint * ${Math.floor(DAY_MS / records)} AS at_ms) AS one`,
      'ANALYZE',
    ]) {
      await client.query(statement);
    }
  } finally {
    await client.end();
  }
}
