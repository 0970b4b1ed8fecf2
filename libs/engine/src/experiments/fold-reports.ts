import type { BreakerReport, RuleReport } from '@spillway/contracts';
import type { Gate } from '../pipeline/gate';
import { enforces } from './division';

const MAX_TOP_KEYS = 20;
const SEVERITY = { closed: 0, 'half-open': 1, open: 2 } as const;

/** A group's gate reports under its rule's name. What the rule's own gate also counts is left out. */
export function drainGroupGate(gate: Gate): RuleReport {
  const report = gate.drain();
  const countedTwice = gate.rule.kind !== 'breaker' && enforces(gate.rule);
  return countedTwice ? { ...report, passed: 0, held: 0 } : report;
}

function fold<T>(reports: T[], keyOf: (report: T) => string, join: (a: T, b: T) => T): T[] {
  const folded = new Map<string, T>();
  for (const report of reports) {
    const before = folded.get(keyOf(report));
    folded.set(keyOf(report), before ? join(before, report) : report);
  }
  return [...folded.values()];
}

function joinRules(a: RuleReport, b: RuleReport): RuleReport {
  const topKeys = fold(
    [...a.topKeys, ...b.topKeys],
    ([key]) => key,
    ([key, first], [, second]): [string, number] => [key, first + second],
  );
  return {
    rule: a.rule,
    passed: a.passed + b.passed,
    refused: a.refused + b.refused,
    shadowed: a.shadowed + b.shadowed,
    withoutStore: Math.max(a.withoutStore, b.withoutStore),
    evicted: a.evicted + b.evicted,
    keys: Math.max(a.keys, b.keys),
    held: a.held + b.held,
    queued: a.queued + b.queued,
    limit: a.limit ?? b.limit,
    topKeys: topKeys.sort((x, y) => y[1] - x[1]).slice(0, MAX_TOP_KEYS),
  };
}

/** One report for each rule. */
export function foldRules(reports: RuleReport[]): RuleReport[] {
  return fold(reports, ({ rule }) => rule, joinRules);
}

/** Trouble for everyone comes before trouble for a treatment group alone. */
const severity = ({ state, experiment }: BreakerReport): number =>
  SEVERITY[state] * (experiment ? 1 : 3);

/** One report for each rule and resource: that of the group whose breaker matters most. */
export function foldBreakers(reports: BreakerReport[]): BreakerReport[] {
  return fold(
    reports,
    ({ rule, resource }) => `${rule} ${resource}`,
    (a, b) => ({ ...(severity(a) > severity(b) ? a : b), opened: a.opened + b.opened }),
  );
}
