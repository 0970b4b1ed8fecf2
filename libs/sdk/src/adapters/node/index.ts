import type { IncomingMessage, ServerResponse } from 'node:http';
import { splitHttpResource } from '@spillway/contracts';
import { z } from 'zod';
import { HttpGate, type Protector } from '../../http/http-gate';
import { hook, type HttpOptions } from '../../http/http-options';
import { readOptions } from '../../options';
import { node } from './framework';

export type { Problem, Refusal } from '../../http/answers';
export { permitOf } from '../../http/http-call';
export type { Protector } from '../../http/http-gate';
export type { HttpOptions } from '../../http/http-options';

export interface ProtectOptions extends HttpOptions<IncomingMessage, ServerResponse> {
  /** Names for the dashboard beside those in the policy, such as `GET /orders/:id`. */
  routes?: readonly string[];
  /** Answers a request whose hook threw. By default the error is printed and the answer is a 500. */
  onError?(error: unknown, request: IncomingMessage, response: ServerResponse): void;
}

export type Admit = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

const route = z.string().refine(splitHttpResource, 'must be like "GET /orders/:id"');
const ownOptions = z.object({ routes: z.array(route).optional(), onError: hook });

/** A path with no slash or two in front, a backslash, or a dot segment. */
const AMBIGUOUS = /^(?:[^/]|\/\/|[^?#]*(?:\\|\/(?:\.|%2e){1,2}(?:[/?#]|$)))/i;

/**
 * `new URL`, a split at `?` and a file server each read such a target in another way. A proxy or a
 * signature check needs it as it was sent, and finds it where Express and Connect keep it.
 */
function giveOneReading(request: IncomingMessage & { originalUrl?: string }): void {
  const target = request.url!;
  if (target === '*' || !AMBIGUOUS.test(target)) return;
  const path = target.replace(/^[a-z][a-z\d+.-]*:\/\/[^/?#]*/i, '');
  const { pathname, search } = new URL(`http://localhost/${path}`);
  request.originalUrl ??= target;
  request.url = pathname.replace(/^\/+/, '/') + search;
}

function answerError(error: unknown, _request: IncomingMessage, response: ServerResponse): void {
  console.error(error);
  if (response.headersSent) return void response.destroy();
  if (response.statusCode < 400) response.statusCode = 500;
  response.end();
}

/** Calls `next` only for an admitted request, and never with an error, which it could overlook. */
export function protect(spillway: Protector, options: ProtectOptions = {}): Admit {
  readOptions('protect', ownOptions, options);
  const { routes = [], onError = answerError, ...rest } = options;
  const gate = new HttpGate(spillway, node, rest);
  for (const { method, path } of routes.map((name) => splitHttpResource(name)!)) {
    gate.names.learn(method, path);
  }
  return function spillwayProtect(request, response, next) {
    giveOneReading(request);
    gate.handle(request, response, (error) => (error ? onError(error, request, response) : next()));
  };
}
