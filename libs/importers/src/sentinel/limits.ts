import { formatDuration, LIMITS } from '@spillway/contracts';
import { wholeRate, type Entry } from '../translation';
import type { Source } from './schemas';
import { noteIdleOrigin, originsOf, PASS_ORIGIN, targetOf } from './target';

type Limit = Source<'flow'> | Source<'parameter'>;

const SECOND_MS = 1_000;

const isShared = ({ clusterMode, clusterConfig, grade }: Limit): boolean =>
  clusterMode && grade === 'QPS' && clusterConfig?.thresholdType === 'global';

function scopeOf(rule: Limit, entry: Entry): object {
  const { clusterMode, clusterConfig } = rule;
  if (!isShared(rule)) {
    if (clusterMode)
      entry.note(
        'clusterMode',
        'is left out: each instance has the count to itself, and lends none',
      );
    return { scope: 'instance' };
  }
  if ((clusterConfig?.windowIntervalMs ?? SECOND_MS) !== SECOND_MS) {
    entry.note(
      'clusterConfig',
      'its windowIntervalMs is left out: the count holds for each second',
    );
  }
  if (clusterConfig?.fallbackToLocalWhenFail === false)
    return { scope: 'cluster', onStoreFailure: 'allow' };
  entry.note(
    'clusterMode',
    'without the store, each instance admits its share of the count, not all of it',
  );
  return { scope: 'cluster' };
}

/** Sentinel's queue has no size, so this one has room for all that can be served in time. */
function paced(count: number, perMs: number, maxWaitMs: number): Record<string, unknown> {
  const rate = wholeRate(count, perMs);
  const size = Math.min(LIMITS.queueSize, Math.ceil((count * maxWaitMs) / perMs) + 1);
  return {
    algorithm: 'leaky-bucket',
    limit: rate.limit,
    per: formatDuration(rate.perMs),
    queue: maxWaitMs > 0 ? { maxWait: formatDuration(maxWaitMs), size } : undefined,
  };
}

export function eachSecond(count: number): Record<string, unknown> {
  return { algorithm: 'sliding-window', limit: Math.floor(count), per: '1s' };
}

function flowLimit(rule: Source<'flow'>, entry: Entry): Record<string, unknown> {
  const { count, controlBehavior, warmUpPeriodSec, maxQueueingTimeMs } = rule;
  if (count < 1 && count > 0 && !(rule.grade === 'QPS' && controlBehavior.endsWith('pace'))) {
    entry.note('count', 'is below 1, so this refuses every call, as it does in Sentinel');
  }
  if (rule.grade === 'concurrency') return { limit: Math.floor(count) };
  const warms = controlBehavior.startsWith('warm-up');
  return {
    ...(controlBehavior.endsWith('pace')
      ? paced(count, SECOND_MS, maxQueueingTimeMs)
      : eachSecond(count)),
    warmUp: warms ? formatDuration(warmUpPeriodSec * SECOND_MS) : undefined,
  };
}

const kindOf = ({ grade }: Limit): string => (grade === 'QPS' ? 'rate' : 'concurrency');

export const namesOrigin = ({ limitApp }: Source<'flow'>): boolean =>
  !['', 'default', 'other'].includes(limitApp);

/** `named` are the origins that have flow rules of their own for this resource. */
export function translateFlow(rule: Source<'flow'>, entry: Entry, named: string[]): void {
  if (rule.strategy !== 'direct') {
    const why =
      rule.strategy === 'related'
        ? "by another resource's traffic"
        : 'by the entrance of its call chain';
    return entry.note(undefined, `is left out: no rule limits a resource ${why}`);
  }
  const target = targetOf(rule, entry);
  if (!target) return;
  const others = rule.limitApp === 'other';
  if (others) entry.note('limitApp', PASS_ORIGIN);
  const origin = others ? '*' : namesOrigin(rule) ? originsOf([rule.limitApp], entry) : undefined;
  const by = others ? [...target.by, 'origin'] : target.by;
  entry.add(origin ? `${rule.resource}-from-${rule.limitApp}` : rule.resource, {
    kind: kindOf(rule),
    match: { ...target.match, origin },
    except: others && named.length > 0 ? { origin: named } : undefined,
    ...flowLimit(rule, entry),
    by: by.length > 0 ? by : undefined,
    ...scopeOf(rule, entry),
  });
}

export function translateParameter(rule: Source<'parameter'>, entry: Entry): void {
  const target = targetOf(rule, entry);
  if (!target) return;
  const { paramIdx, burstCount, controlBehavior, maxQueueingTimeMs, paramFlowItemList } = rule;
  const attribute = `arg${paramIdx}`;
  entry.note(
    'paramIdx',
    `pass that argument as the attribute "${attribute}"; without it the rule does not apply`,
  );
  noteIdleOrigin(rule, entry);
  if (controlBehavior.startsWith('warm-up')) {
    entry.note('controlBehavior', 'is left out: Sentinel does not warm up a parameter rule either');
  }
  if (paramFlowItemList.some(({ object }) => String(object).includes('*'))) {
    entry.note('paramFlowItemList', '"*" now matches any text');
  }
  const perMs = rule.durationInSec * SECOND_MS;
  const isRate = rule.grade === 'QPS';
  const isPaced = isRate && controlBehavior === 'pace';
  const limitOf = (count: number): object => ({
    limit: count,
    burst: isRate && !isPaced && count > 0 && burstCount > 0 ? count + burstCount : undefined,
  });
  const count = Math.floor(rule.count);
  const pace = isPaced ? paced(count, perMs, maxQueueingTimeMs) : undefined;
  // Of two items for one value, Sentinel keeps the last.
  const items = new Map(paramFlowItemList.map(({ object, count }) => [String(object), count]));
  const overrides = [...items].map(([value, own]) => ({
    match: { [attribute]: value },
    ...limitOf(own),
  }));
  entry.add(`${rule.resource}-by-${attribute}`, {
    kind: kindOf(rule),
    match: target.match,
    ...limitOf(count),
    per: isRate ? formatDuration(perMs) : undefined,
    ...pace,
    // One queue holds the calls of every value.
    ...(pace?.queue ? { queue: { ...pace.queue, size: 1_000 } } : {}),
    by: [...target.by, attribute],
    onMissing: 'skip',
    overrides: overrides.length > 0 ? overrides : undefined,
    ...scopeOf(rule, entry),
  });
}
