import { problemSchema } from '@spillway/contracts';
import type { z } from 'zod';
import { EXIT, ExitError } from './exit-error';

const TIMEOUT_MS = 70_000;

function setting(name: string, meaning: string): string {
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

/** Calls a path under /api/v1 on the server that the environment names. With a body, it is a POST. */
export async function rest<T>(
  path: string,
  schema: z.ZodType<T>,
  body?: object,
  { changes = body !== undefined } = {},
): Promise<T> {
  const url = serverUrl();
  const token = setting('SPILLWAY_TOKEN', 'a token with the operator role');
  if (!/^[ -~]+$/.test(token)) throw new Error('SPILLWAY_TOKEN must be one line of ASCII');
  const unavailable = (what: string): ExitError => {
    const doubt = changes ? '. The change may have been made; it is safe to repeat' : '';
    return new ExitError(`${url} ${what}${doubt}`, EXIT.unavailable);
  };
  const response = await fetch(`${url}/api/v1${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: Error) => {
    throw unavailable(`did not answer (${(error.cause as Error)?.message || error.message})`);
  });
  const { ok, status } = response;
  const answer: unknown = await response.json().catch(() => undefined);
  const result = schema.safeParse(answer);
  if (ok && result.success) return result.data;
  const detail = problemSchema.safeParse(answer).data?.detail;
  if (!detail) throw unavailable(`answered HTTP ${status}, but not as Spillway does`);
  if (status >= 500) throw unavailable(`answered HTTP ${status} (${detail})`);
  throw new ExitError(detail, status === 401 || status === 403 ? EXIT.notAllowed : EXIT.invalid);
}
