import type { IncomingMessage, ServerResponse } from 'node:http';
import { normalizePath } from '@spillway/engine';
import { HttpGate, type Proceed, type Protector } from '../../http/http-gate';
import { node } from '../node/framework';
import { platforms, type PlatformFramework, type ProtectOptions } from './platforms';

export type Middleware = (
  request: IncomingMessage,
  response: ServerResponse,
  next: Proceed,
) => void;

/** On Fastify, middleware gets Node's request, with a few fields of Fastify's copied to it. */
const underFastify: PlatformFramework = {
  ...node,
  path: (request) => request.originalUrl,
  ip: (request) => request.ip,
  query: (request, name) => request.query[name],
};

/**
 * Middleware cannot see what Fastify's router made of a target. It may have skipped the first
 * character, cut at a semicolon, or taken an empty segment for a parameter.
 */
function otherReadings(target: string): string[] {
  const [path = ''] = target.replace(/^\w+:\/\/[^/?#]*/, '').split(/[?#]/, 1);
  const whole = `/${path.slice(1)}`;
  const readings = [whole, whole.split(';', 1)[0]!]
    .flatMap((each) => [each, each.replace(/\/+/g, '/'), each.replace(/\/$/, '')])
    .flatMap((each) => [each, each.replace(/(?<!^(?=\/$))\/(?=\/|$)/g, '/:')]);
  const others = new Set(readings.map(normalizePath));
  others.delete(normalizePath(target));
  return [...others];
}

/** Middleware for `app.use` on either platform. `SpillwayModule` names routes better on Fastify. */
export function protect(spillway: Protector, options: ProtectOptions = {}): Middleware {
  const onExpress = new HttpGate(spillway, platforms.express, options);
  const onFastify = new HttpGate(spillway, underFastify, options);
  return function spillwayProtect(request, response, next) {
    if ('app' in request) return onExpress.handle(request, response, next);
    const paths = otherReadings(underFastify.path(request));
    const proceed: Proceed = (error) => {
      if (error || paths.length === 0) next(error);
      else onFastify.admit(request, response, proceed, undefined, { path: paths.pop() });
    };
    onFastify.handle(request, response, proceed);
  };
}
