import { STATUS_CODES } from 'node:http';
import { refusalStatus, type Decision } from '@spillway/engine';
import type { Responder } from './framework';

const PROBLEM_TYPE = 'application/problem+json';
const QUOTA_EXCEEDED = 'https://iana.org/assignments/http-problem-types#quota-exceeded';

const DETAILS = {
  access: 'This request is not allowed.',
  rate: 'The rate limit has been reached.',
  concurrency: 'Too many requests are in progress.',
  breaker: 'The service is failing, and is being given time to recover.',
  degraded: 'The service is degraded, and is not taking this kind of request.',
  overload: 'The service is overloaded.',
  injected: 'A drill failed this request.',
  aborted: 'The request was abandoned while it waited.',
};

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

/** In seconds, rounded up, so that a retry after this long passes. */
export function retryAfterOf({ allowed, retryAfterMs }: Decision): number | undefined {
  if (allowed || retryAfterMs === undefined || !Number.isFinite(retryAfterMs)) return undefined;
  return Math.max(1, Math.ceil(retryAfterMs / 1_000));
}

/** The text that is the same for every request under one limit. */
interface Wording {
  rule: string | undefined;
  limit: number;
  perMs: number;
  policy: string;
  /** The last `RateLimit`. Most clients are far from their limit, and get the same one. */
  state: string;
  remaining: number;
  reset: number;
}

function wordingOf(rule: string | undefined, limit: number, perMs: number): Wording {
  // The window must be whole seconds, so any other is stated as the same rate over the next one up.
  const window = Math.ceil(perMs / 1_000);
  const quota = Math.floor(limit * ((window * 1_000) / perMs));
  const policy = `"${rule}";q=${quota};w=${window}`;
  return { rule, limit, perMs, policy, state: '', remaining: -1, reset: -1 };
}

/** The headers of draft-ietf-httpapi-ratelimit-headers-10, in lower case, which is quicker to set. */
export class RateLimitHeaders {
  #last = wordingOf(undefined, 0, 1);

  /** Sets none unless a rate rule applied. */
  set<Response>(
    responder: Pick<Responder<never, Response>, 'setHeader'>,
    response: Response,
    decision: Decision,
  ): void {
    const { rule, limit, perMs, remaining = 0, resetMs = Infinity } = decision;
    if (limit === undefined || !perMs) return;
    let last = this.#last;
    if (last.rule !== rule || last.limit !== limit || last.perMs !== perMs) {
      last = this.#last = wordingOf(rule, limit, perMs);
    }
    // Less 1 ms, since `resetMs` is itself rounded up and a whole minute should not read as 61 s.
    const reset = retryAfterOf(decision) ?? Math.max(1, Math.ceil((resetMs - 1) / 1_000));
    if (last.remaining !== remaining || last.reset !== reset) {
      last.state = `"${rule}";r=${remaining}${reset < Infinity ? `;t=${reset}` : ''}`;
      last.remaining = remaining;
      last.reset = reset;
    }
    responder.setHeader(response, 'ratelimit-policy', last.policy);
    responder.setHeader(response, 'ratelimit', last.state);
  }
}

interface HeaderSink {
  setHeader(name: string, value: string): unknown;
}

const direct = {
  setHeader: (sink: HeaderSink, name: string, value: string) => sink.setHeader(name, value),
};

/** For one answer outside an adapter. */
export function setRateLimitHeaders(sink: HeaderSink, decision: Decision): void {
  new RateLimitHeaders().set(direct, sink, decision);
}

export function setRetryAfter(sink: HeaderSink, decision: Decision): void {
  const seconds = retryAfterOf(decision);
  if (seconds !== undefined) sink.setHeader('retry-after', String(seconds));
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

/** Sets the status and `Retry-After`, and leaves the body to be sent. */
export function startRefusal<Response>(
  responder: Responder<never, Response>,
  response: Response,
  decision: Decision,
): Refusal {
  const refusal = refusalOf(decision);
  responder.setStatus(response, refusal.status);
  setRetryAfter(
    { setHeader: (name, value) => responder.setHeader(response, name, value) },
    decision,
  );
  return refusal;
}

export function sendProblem<Response>(
  responder: Responder<never, Response>,
  response: Response,
  { problem }: Refusal,
): void {
  responder.setHeader(response, 'content-type', PROBLEM_TYPE);
  responder.send(response, JSON.stringify(problem));
}
