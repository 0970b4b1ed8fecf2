import { problemSchema } from '@spillway/contracts';
import type { z } from 'zod';
import { EXIT, ExitError } from './exit-error';

const TIMEOUT_MS = 70_000;
const EXIT_BY_STATUS: Record<number, number> = {
  401: EXIT.notAllowed,
  403: EXIT.notAllowed,
  409: EXIT.conflict,
  412: EXIT.conflict,
};

export function setting(name: string, meaning: string): string {
  const value = process.env[name]?.trim();
  if (!value) throw new Error(`set ${name} to ${meaning}`);
  return value;
}

function serverUrl(): string {
  const url = setting('SPILLWAY_URL', "the server's address");
  if (!/^https?:\/\/[^@]+$/i.test(url) || !URL.canParse(url)) {
    throw new Error('SPILLWAY_URL must be an http:// or https:// address with no password');
  }
  return url.replace(/\/+$/, '');
}

export interface Call {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Blob;
  /** Whether an unanswered call may have changed something. */
  changes?: boolean;
  timeoutMs?: number;
  /** A status that is an answer, and no fault. */
  accept?: number;
}

export function unavailable(what: string, changes = false): ExitError {
  const doubt = changes ? '. The change may have been made; it is safe to repeat' : '';
  return new ExitError(`${serverUrl()} ${what}${doubt}`, EXIT.unavailable);
}

export function notSpillway({ status }: Response, changes?: boolean): ExitError {
  return unavailable(`answered HTTP ${status}, but not as Spillway does`, changes);
}

/** Calls a path under /api/v1 on the server that the environment names. A refusal is thrown. */
export async function send(path: string, call: Call = {}): Promise<Response> {
  const { method, headers, body, changes, timeoutMs = TIMEOUT_MS, accept } = call;
  const url = serverUrl();
  const token = setting('SPILLWAY_TOKEN', 'a token; --help names the role that it needs');
  if (!/^[ -~]+$/.test(token)) throw new Error('SPILLWAY_TOKEN must be one line of ASCII');
  const response = await fetch(`${url}/api/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
    body,
    redirect: 'manual',
    signal: AbortSignal.timeout(timeoutMs),
  }).catch((error: Error) => {
    const cause = (error.cause as Error)?.message || error.message;
    throw unavailable(`did not answer (${cause})`, changes);
  });
  const { ok, status } = response;
  if (ok || status === accept) return response;
  if (status === 413 && !response.headers.get('content-type')?.includes('problem+json')) {
    throw new Error(`a proxy at ${url} refused the upload as too large; raise its limit`);
  }
  const { detail } = await bodyOf(response, problemSchema, changes);
  if (status >= 500) throw unavailable(`answered HTTP ${status} (${detail})`, changes);
  throw new ExitError(detail, EXIT_BY_STATUS[status] ?? EXIT.invalid);
}

export async function bodyOf<T>(
  response: Response,
  schema: z.ZodType<T>,
  changes?: boolean,
): Promise<T> {
  const result = schema.safeParse(await response.json().catch(() => undefined));
  if (!result.success) throw notSpillway(response, changes);
  return result.data;
}

/** JSON both ways. With a body, it is a POST unless told otherwise. */
export async function rest<T>(
  path: string,
  schema: z.ZodType<T>,
  body?: object,
  { changes = body !== undefined, method = body ? 'POST' : 'GET', ...call }: Call = {},
): Promise<T> {
  const response = await send(path, { ...call, method, changes, body: JSON.stringify(body) });
  return bodyOf(response, schema, changes);
}
