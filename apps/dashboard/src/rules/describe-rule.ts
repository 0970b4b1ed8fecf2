import {
  ADAPTIVE_DEFAULTS,
  ceilingOf,
  overloadThresholds,
  type OverloadRule,
  durationMs,
  formatDuration,
  listOf,
  RULE_DEFAULTS,
  type AccessRule,
  type BreakerRule,
  type LimitRule,
  type Match,
  type Rule,
} from '@spillway/contracts';
import { plural } from '../format/figures';

const MAX_VALUES = 3;
const UNITS = { ms: 'millisecond', s: 'second', m: 'minute', h: 'hour', d: 'day' } as const;

/** `5s` as "5 seconds". */
export function span(duration: string): string {
  const text = formatDuration(durationMs(duration));
  const unit = text.replace(/[\d.]/g, '') as keyof typeof UNITS;
  return plural(parseFloat(text), UNITS[unit]);
}

/** `1s` as "a second", `5s` as "every 5 seconds". */
export function everySpan(duration: string): string {
  const text = span(duration);
  if (text === '1 hour') return 'an hour';
  return text.startsWith('1 ') ? `a ${text.slice(2)}` : `every ${text}`;
}

function anyOf(values: Match[string] | undefined): string {
  const all = listOf(values).map(String);
  const named =
    all.length > MAX_VALUES + 1
      ? [...all.slice(0, MAX_VALUES), plural(all.length - MAX_VALUES, 'other')]
      : all;
  return named.length > 1 ? `${named.slice(0, -1).join(', ')} or ${named.at(-1)}` : named.join();
}

function conditions(match: Match): string {
  return Object.entries(match)
    .map(([attribute, values]) => `${attribute} is ${anyOf(values)}`)
    .join(' and ');
}

export function alternatives(matches: Match | Match[] | undefined): string {
  return listOf<Match>(matches).map(conditions).join(', or ');
}

/** Splits a match into what is called, if it says, and a clause for the rest of it. */
function readMatch(match: Match = {}): { target?: string; when: string } {
  const clause = (rest: Match): string => conditions(rest) && ` when ${conditions(rest)}`;
  const only = Object.keys(match).length === 1 && match.direction;
  if (only === 'inbound') return { target: 'this service', when: '' };
  if (only === 'outbound') return { target: 'a dependency', when: '' };
  const { resource, ...besideResource } = match;
  if (resource !== undefined) return { target: anyOf(resource), when: clause(besideResource) };
  const { method, path, ...besideRoute } = match;
  if (path === undefined) return { when: clause(match) };
  return { target: `${anyOf(method)} ${anyOf(path)}`.trim(), when: clause(besideRoute) };
}

const SIGNALS = {
  meanLatency: 'mean latency',
  failureRate: 'the failure rate',
  eventLoopDelay: 'event-loop delay',
  cpu: 'CPU',
  memory: 'memory',
} as const;

function signals(thresholds: { [Name in keyof typeof SIGNALS]?: string }): string {
  return Object.entries(SIGNALS)
    .flatMap(([name, words]) => {
      const above = thresholds[name as keyof typeof SIGNALS];
      return above ? `${words} is above ${above.endsWith('%') ? above : span(above)}` : [];
    })
    .join(' or ');
}

function describeOverload(rule: OverloadRule): string {
  const { target = 'this service', when } = readMatch(rule.match);
  return `An instance sheds a share of inbound calls to ${target}${when}, lowest priority first, while ${signals(overloadThresholds(rule))}.`;
}

function describeLimit(rule: LimitRule): string {
  const { target = 'this service', when } = readMatch(rule.match);
  const keys = (rule.by ?? []).map((name) => (name === 'ip' ? 'IP address' : name));
  const who =
    keys.length === 0
      ? 'All callers together'
      : `Each ${keys.length > 1 ? 'combination of ' : ''}${keys.join(' and ')}`;
  const where = rule.scope === 'cluster' ? 'across the fleet' : 'on each instance';
  const parts: string[] = [];
  if (rule.limit === 0) {
    parts.push(`Nobody may call ${target}${when}.`);
  } else if (rule.kind === 'concurrency' && rule.limit === 'auto') {
    const range = `from ${(rule.floor ?? ADAPTIVE_DEFAULTS.floor).toLocaleString('en')} to ${ceilingOf(rule).toLocaleString('en')}`;
    parts.push(
      `Each instance finds from latency how many calls to ${target} it can have in flight${when}, ${range}.`,
    );
  } else if (rule.kind === 'concurrency') {
    const calls = plural(ceilingOf(rule), 'call');
    parts.push(`${who} may have ${calls} to ${target} in flight${when}, ${where}.`);
  } else {
    const times = rule.limit === 1 ? 'once' : plural(rule.limit, 'time');
    const burst = rule.burst ? `, in bursts of up to ${rule.burst.toLocaleString('en')}` : '';
    const pace = rule.algorithm === 'leaky-bucket' ? ', evenly spaced' : burst;
    parts.push(
      `${who} may call ${target} ${times} ${everySpan(rule.per)}${when}${pace}, ${where}.`,
    );
  }
  const [first, ...others] = rule.overrides ?? [];
  if (first) {
    const more = others.length > 0 ? ` (and ${plural(others.length, 'other override')})` : '';
    const limit = first.limit.toLocaleString('en');
    parts.push(`The limit is ${limit} when ${conditions(first.match)}${more}.`);
  }
  if (rule.kind === 'rate' && rule.adapt) {
    const floor = rule.adapt.floor.toLocaleString('en');
    parts.push(`The limit falls as low as ${floor} while ${signals(rule.adapt)}.`);
  }
  if (rule.kind === 'rate' && rule.warmUp) {
    parts.push(`From cold it starts at a third, and rises over ${span(rule.warmUp)}.`);
  }
  if (rule.queue) parts.push(`Calls over the limit wait up to ${span(rule.queue.maxWait)}.`);
  return parts.join(' ');
}

function describeBreaker(rule: BreakerRule): string {
  const { target = 'any resource', when } = readMatch(rule.match);
  const { failureRate, minimumCalls, window, openFor } = { ...RULE_DEFAULTS, ...rule };
  const slow = rule.slowerThan ? ` or ${rule.slowRate} take over ${span(rule.slowerThan)}` : '';
  const timeout = rule.timeout ? ` A call times out after ${span(rule.timeout)}.` : '';
  const { failureCount } = rule;
  const byShare = rule.failureRate ?? (failureCount ? undefined : failureRate);
  const among = `of at least ${plural(minimumCalls, 'call')} in ${span(window)}`;
  const counted = rule.minimumCalls ? `, ${among}` : ` in ${span(window)}`;
  const once = [
    byShare ? `${byShare} fail${slow}, ${among}` : slow && `${slow.slice(4)}, ${among}`,
    failureCount &&
      `${plural(failureCount, 'call')} ${failureCount === 1 ? 'fails' : 'fail'}${counted}`,
    signals({ ...rule, failureRate: undefined }),
  ].filter(Boolean);
  return `Calls to ${target}${when} stop for ${span(openFor)} once ${once.join(', or once ')}.${timeout}`;
}

function describeAccess(rule: AccessRule): string {
  const { target = 'this service', when } = readMatch(rule.match);
  if (rule.action === 'deny') return `Calls to ${target} are refused${when}.`;
  const only = alternatives(rule.only);
  return `Calls to ${target}${when} are refused${only && ` unless ${only}`}.`;
}

/** Says what a valid rule does when it is enforced. Its `mode` is left for the caller to show. */
export function describeRule(rule: Rule): string {
  const except = alternatives(rule.except);
  const exception = except && ` It does not apply when ${except}.`;
  if (rule.kind === 'breaker') return describeBreaker(rule) + exception;
  if (rule.kind === 'access') return describeAccess(rule) + exception;
  if (rule.kind === 'overload') return describeOverload(rule) + exception;
  return describeLimit(rule) + exception;
}
