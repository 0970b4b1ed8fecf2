import type { FieldIssue, Problem, ServiceRef } from '@spillway/contracts';
import { queryClient, SESSION_KEY } from './query-client';

const DEADLINE_MS = 30_000;

export class ApiError extends Error {
  override readonly name = 'ApiError';

  /** `status` is 0 when no answer came. */
  constructor(
    message: string,
    readonly status: number,
    readonly issues: FieldIssue[] = [],
  ) {
    super(message);
  }
}

export interface CallOptions {
  method?: string;
  query?: Record<string, string | number | undefined>;
  /** Sent as JSON. */
  body?: unknown;
  yaml?: string;
  /** The revision that a write is based on. */
  ifMatch?: number;
  signal?: AbortSignal;
}

export function servicePath({ environment, service }: ServiceRef): string {
  return `/environments/${encodeURIComponent(environment)}/services/${encodeURIComponent(service)}`;
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

async function send(path: string, options: CallOptions): Promise<Response> {
  const { method = 'GET', query = {}, body, yaml, ifMatch, signal } = options;
  const url = new URL(`/api/v1${path}`, location.origin);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  const headers = new Headers({ accept: 'application/json' });
  if (body !== undefined) headers.set('content-type', 'application/json');
  if (yaml !== undefined) headers.set('content-type', 'application/yaml');
  if (ifMatch !== undefined) headers.set('if-match', `"${ifMatch}"`);

  const response = await fetch(url, {
    method,
    headers,
    body: yaml ?? JSON.stringify(body),
    cache: 'no-store',
    signal: AbortSignal.any([AbortSignal.timeout(DEADLINE_MS), ...(signal ? [signal] : [])]),
  }).catch(() => {
    throw new ApiError('The control plane did not answer.', 0);
  });
  if (response.ok) return response;

  // Under /session, a 401 can also mean a wrong password; the session query itself settles it.
  if (response.status === 401 && !(path === '/session' && method === 'GET')) {
    void queryClient.invalidateQueries({ queryKey: SESSION_KEY }, { cancelRefetch: false });
  }
  // A proxy in front of the API answers with its own page.
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  const detail = problem.detail ?? `The control plane answered with status ${response.status}.`;
  throw new ApiError(detail, response.status, problem.errors);
}

/** As `call`, with the revision that the answer's ETag names. */
export async function callWithRevision<T>(
  path: string,
  options: CallOptions = {},
): Promise<{ data: T; revision: number }> {
  const response = await send(path, options);
  const text = await response.text();
  // A proxy that compresses the body makes the tag weak: W/"7".
  const revision = Number(/\d+/.exec(response.headers.get('etag') ?? '')?.[0] ?? 0);
  return { data: (text ? JSON.parse(text) : undefined) as T, revision };
}

/** Calls the REST API below /api/v1. Every failure is an `ApiError`. */
export async function call<T>(path: string, options?: CallOptions): Promise<T> {
  return (await callWithRevision<T>(path, options)).data;
}
