import type { AuditEntry, Metrics, RateRule, Revision, RuleMetrics } from '@spillway/contracts';
import { sum } from './history';
import { waitFor } from './patience';
import { SERVICE, VISITOR } from './policy';
import { servicePath } from './rest';
import type { Stage } from './stage';

const PATH = servicePath(SERVICE);

function acknowledged({ journal }: Stage, sinceMs = 0): number {
  const edits = journal.read().edit.filter(({ fromMs }) => fromMs >= sinceMs);
  return Math.max(0, ...edits.map(({ revision = 0 }) => revision));
}

/** Waits for an edit that begins from now on to be acknowledged, and gives its revision. */
export async function awaitEdit(stage: Stage): Promise<number> {
  const sinceMs = Date.now();
  await waitFor(() => acknowledged(stage, sinceMs) > 0);
  return acknowledged(stage, sinceMs);
}

/** Gives every instance time to connect, and to reach the newest acknowledged revision. */
export async function lull(stage: Stage, announcements = true): Promise<void> {
  const fromMs = Date.now();
  const revision = acknowledged(stage);
  await waitFor(() =>
    stage.instances.every((instance) => {
      const [tick] = instance.ticks(1);
      const fresh = tick && tick.atMs > fromMs && tick.connected && tick.revision >= revision;
      return fresh && !(announcements && tick.storeDown);
    }),
  );
  stage.journal.write('lull', { fromMs, toMs: Date.now(), announcements });
}

/**
 * Lets a spell without faults pass, and records what each replica says of it and of the round
 * before it. An instance reports in order, so once a later phase is counted, so are these.
 */
export async function readFigures(stage: Stage, round: number): Promise<void> {
  const { journal, instances, replicas } = stage;
  const [rough, calm, after] = [`rough-${round}`, `calm-${round}`, `after-${round}`];
  const allIn = (phase: string, ticks = 1): Promise<boolean> =>
    waitFor(() => instances.every((one) => one.ticks(ticks).every((tick) => tick.phase === phase)));
  const count = (type: 'began' | 'work', phase: string): number =>
    journal.read()[type].filter(({ resource }) => resource === phase).length;
  stage.enter(calm);
  await allIn(calm, 8);
  stage.enter('rest');
  await allIn('rest');
  await waitFor(() => count('work', calm) === count('began', calm));
  // A call's latency can be reported later than its admission, so a third phase marks the end.
  stage.enter(after);
  await allIn(after, 4);
  stage.enter('rest');
  await allIn('rest');

  for (const { name, rest } of replicas) {
    const read = (resource: string): Promise<Metrics> =>
      rest.expect('GET', `${PATH}/metrics?range=10m&resource=${resource}`);
    await waitFor(async () => (await read(after)).summary.admitted >= count('began', after));
    for (const resource of [calm, rough]) {
      const { summary } = await read(resource);
      journal.write('figures', {
        ...summary,
        replica: name,
        resource,
        round,
        calm: resource === calm,
      });
    }
  }
}

/** Records how the server shows outages and absences. */
export async function readScreens({ journal, replicas }: Stage): Promise<void> {
  const { rest } = replicas[0]!;
  const visitor = await rest.expect<Metrics>('GET', `${servicePath(VISITOR)}/metrics?range=15m`);
  const { fromMs, toMs, points } = visitor;
  journal.write('points', { fromMs, toMs, secondsMs: points.map(({ atMs }) => atMs) });
  const rule = await rest.expect<RuleMetrics>(
    'GET',
    `${PATH}/rules/fleet-bucket/metrics?range=15m`,
  );
  const withoutStore = sum(rule.points.map((point) => point.withoutStore));
  journal.write('shown', { fromMs: rule.fromMs, toMs: rule.toMs, withoutStore });
}

/** Records every revision and audit entry that the database holds. */
export async function readRecords({ journal, replicas }: Stage): Promise<void> {
  const { rest } = replicas[0]!;
  for await (const { revision } of rest.pages<Revision>(`${PATH}/revisions?limit=200`)) {
    const { policy, reason } = await rest.expect<Revision>('GET', `${PATH}/revisions/${revision}`);
    const rules = policy.rules ?? [];
    const markers = Object.fromEntries(rules.map((rule) => [rule.name, rule.description]));
    const budget = Number((rules.find(({ name }) => name === 'budget') as RateRule).limit);
    journal.write('revision', { revision, reason, markers, budget });
  }
  for await (const entry of rest.pages<AuditEntry>(`/api/v1/audit?limit=200&service=${SERVICE}`)) {
    const { action, revision, reason } = entry;
    if (action === 'policy.saved') journal.write('audit', { revision, reason });
  }
}

const SURVEY = `local keys = redis.call('KEYS', '*')
local found = { #keys }
for _, key in ipairs(keys) do
  if redis.call('PTTL', key) == -1 then found[#found + 1] = key end
end
return found`;

export async function readKeys({ journal, redis }: Stage): Promise<void> {
  const [count, ...withoutExpiry] = (await redis.command('EVAL', SURVEY, 0)).split('\n');
  journal.write('keys', { count: Number(count), withoutExpiry });
}
