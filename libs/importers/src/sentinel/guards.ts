import { formatDuration } from '@spillway/contracts';
import type { Entry } from '../translation';
import { eachSecond } from './limits';
import type { Source } from './schemas';
import { noteIdleOrigin, originsOf, targetOf } from './target';

const percent = (ratio: number): string => `${Number((ratio * 100).toFixed(4))}%`;

/** Sentinel opens strictly above a ratio, and a breaker at or above its share. */
const justAbove = (ratio: number): string => percent(Math.min(1, ratio + 1e-6));

const ALSO_ON_FAILURES = 'the breaker also opens when every call fails';

function opening(rule: Source<'degrade'>, entry: Entry): object {
  const { grade, count, slowRatioThreshold } = rule;
  if (grade === 'error count') return { failureCount: Math.floor(count) + 1 };
  if (grade === 'error ratio') {
    if (count === 1)
      entry.note('count', 'no ratio is above 1, so Sentinel never opens this; the rule is off');
    return { failureRate: justAbove(count), mode: count === 1 ? 'off' : undefined };
  }
  entry.note('grade', `Sentinel opens this for slow calls only; ${ALSO_ON_FAILURES}`);
  return {
    failureRate: '100%',
    slowRate: justAbove(slowRatioThreshold),
    slowerThan: formatDuration(Math.round(count)),
  };
}

export function translateDegrade(rule: Source<'degrade'>, entry: Entry): void {
  const target = targetOf(rule, entry);
  if (!target) return;
  noteIdleOrigin(rule, entry);
  entry.add(`${rule.resource}-breaker`, {
    kind: 'breaker',
    match: target.match,
    ...opening(rule, entry),
    minimumCalls: rule.minRequestAmount,
    window: formatDuration(rule.statIntervalMs),
    openFor: formatDuration(rule.timeWindow * 1_000),
    probes: 1,
  });
}

export function translateAuthority(rule: Source<'authority'>, entry: Entry): void {
  const target = targetOf(rule, entry);
  if (!target) return;
  const written = rule.limitApp.split(',').filter((origin) => origin.trim() !== '');
  if (written.some((origin) => origin !== origin.trim())) {
    entry.note(
      'limitApp',
      'the spaces around its origins are dropped; Sentinel takes them as part of the name',
    );
  }
  const origin = originsOf(
    written.map((one) => one.trim()),
    entry,
  );
  const allows = rule.strategy === 'allow';
  entry.add(`${rule.resource}-${rule.strategy}`, {
    kind: 'access',
    // A call with no origin passes an allow list.
    match: { ...target.match, origin: allows ? '*' : origin },
    action: rule.strategy,
    only: allows ? { origin } : undefined,
  });
}

export function translateSystem(rule: Source<'system'>, entry: Entry): void {
  const { qps, maxThread, highestCpuUsage, avgRt, highestSystemLoad } = rule;
  const match = { direction: 'inbound' };
  if (qps >= 0)
    entry.add('system-qps', { kind: 'rate', match, ...eachSecond(qps), scope: 'instance' });
  if (maxThread >= 0) {
    entry.add('system-concurrency', { kind: 'concurrency', match, limit: Math.floor(maxThread) });
  }
  if (highestCpuUsage >= 0) {
    entry.note(
      'highestCpuUsage',
      "is now the process's CPU, not the machine's; above it a share of requests is shed, not all",
    );
    entry.add('system-cpu', { kind: 'overload', cpu: percent(highestCpuUsage) });
  }
  if (avgRt >= 0) {
    entry.note('avgRt', `holds for each resource, not for all together, and ${ALSO_ON_FAILURES}`);
    const opens = { failureRate: '100%', meanLatency: formatDuration(Math.round(avgRt)) };
    entry.add('system-latency', { kind: 'breaker', match, ...opens, window: '1s', openFor: '1s' });
  }
  if (highestSystemLoad >= 0) {
    entry.note(
      'highestSystemLoad',
      'is left out: no rule reads the load average. An overload rule on eventLoopDelay comes closest',
    );
  }
}
