import { STATUS_CODES } from 'node:http';
import { refusalStatus, type Decision } from '@spillway/engine';
import { readField } from './read-field';

const QUOTA_EXCEEDED = 'https://iana.org/assignments/http-problem-types#quota-exceeded';

const DETAILS = {
  access: 'This request is not allowed.',
  rate: 'The rate limit has been reached.',
  concurrency: 'Too many requests are in progress.',
  breaker: 'The service is failing, and is being given time to recover.',
  degraded: 'The service is degraded, and is not taking this kind of request.',
  aborted: 'The request was abandoned while it waited.',
};

export interface HeaderSink {
  setHeader(name: string, value: string): unknown;
}

/** RFC 9457 problem details. */
export interface Problem {
  type: string;
  title: string;
  status: number;
  detail: string;
  'violated-policies'?: string[];
}

export interface Refusal {
  status: number;
  /** The body that is sent unless the application answers itself. */
  problem: Problem;
  decision: Decision;
}

/** Rounded up, so that a retry after this long passes. */
function retryAfterSeconds({ allowed, retryAfterMs }: Decision): number | undefined {
  if (allowed || retryAfterMs === undefined || !Number.isFinite(retryAfterMs)) return undefined;
  return Math.max(1, Math.ceil(retryAfterMs / 1_000));
}

/** Writes the headers of draft-ietf-httpapi-ratelimit-headers-10, when a rate rule applied. */
export function setRateLimitHeaders(sink: HeaderSink, decision: Decision): void {
  const { rule, limit, perMs, remaining = 0, resetMs = Infinity } = decision;
  if (limit === undefined || !perMs) return;
  // The window must be whole seconds, so any other is stated as the same rate over the next one up.
  const window = Math.ceil(perMs / 1_000);
  const quota = Math.floor(limit * ((window * 1_000) / perMs));
  // Less 1 ms, since `resetMs` is itself rounded up and a whole minute should not read as 61 s.
  const reset = retryAfterSeconds(decision) ?? Math.max(1, Math.ceil((resetMs - 1) / 1_000));
  const setHeader = readField(sink, 'setHeader');
  setHeader.call(sink, 'RateLimit-Policy', `"${rule}";q=${quota};w=${window}`);
  setHeader.call(
    sink,
    'RateLimit',
    `"${rule}";r=${remaining}${reset < Infinity ? `;t=${reset}` : ''}`,
  );
}

export function setRetryAfter(sink: HeaderSink, decision: Decision): void {
  const seconds = retryAfterSeconds(decision);
  if (seconds !== undefined) sink.setHeader('Retry-After', String(seconds));
}

export function refusalOf(decision: Decision): Refusal {
  const reason = decision.reason!;
  const status = refusalStatus(reason);
  const title = STATUS_CODES[status]!;
  const problem: Problem = { type: 'about:blank', title, status, detail: DETAILS[reason] };
  if (reason === 'rate') problem.type = QUOTA_EXCEEDED;
  // The name of an access rule could tell a blocked client what to change.
  if (reason !== 'access' && decision.rule) problem['violated-policies'] = [decision.rule];
  return { status, problem, decision };
}
