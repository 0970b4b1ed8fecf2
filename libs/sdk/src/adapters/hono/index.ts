import type { Context, MiddlewareHandler } from 'hono';
import type { Refusal } from '../../http/answers';
import { HttpGate, type Protector } from '../../http/http-gate';
import { checkHttpOptions, type ContextOptions } from '../../http/http-options';
import { Exchange, hono } from './framework';

export type { Problem, Refusal } from '../../http/answers';
export { permitOf } from '../../http/http-call';
export type { Protector } from '../../http/http-gate';
export type { ContextOptions, HttpOptions } from '../../http/http-options';

export type ProtectOptions = ContextOptions<Context, Response | PromiseLike<Response>>;

/** Hono middleware that puts each request through the rules of `spillway`. */
export function protect(spillway: Protector, options: ProtectOptions = {}): MiddlewareHandler {
  checkHttpOptions(options);
  const answer = async (context: Context, _: Exchange, refusal: Refusal): Promise<void> => {
    context.res = await options.onRefused!(context, refusal);
  };
  const gate = new HttpGate(spillway, hono, { ...options, onRefused: options.onRefused && answer });
  return async function spillwayProtect(context, next) {
    const exchange = new Exchange(context);
    try {
      if (await gate.passes(context, exchange)) await next();
      // The client has gone, but Hono logs an error unless there is a response.
      else if (!context.finalized) context.res = context.body(null, 503);
    } finally {
      exchange.finish?.();
    }
  };
}
