import type { Context, Middleware } from 'koa';
import { onNode, type Framework } from '../../http/framework';
import { HttpGate, type Protector } from '../../http/http-gate';
import { checkHttpOptions, type ContextOptions } from '../../http/http-options';
import { templatesOf } from '../../http/templates';

export type { Problem, Refusal } from '../../http/answers';
export { permitOf } from '../../http/http-call';
export type { Protector } from '../../http/http-gate';
export type { ContextOptions, HttpOptions } from '../../http/http-options';

export type ProtectOptions = ContextOptions<Context, unknown>;

interface Layer {
  path: string | RegExp;
  methods: string[];
}

/** `@koa/router` lists the layers that matched the path. Those of `use` have no methods. */
function routeOf(context: Context): Layer | undefined {
  const layers = context.matched as Layer[] | undefined;
  return layers?.find(({ methods }) => methods.includes(context.method));
}

const koa: Framework<Context, Context> = {
  ...onNode<Context, Context>(
    (context) => context.req,
    (context) => context.res,
  ),
  path: (context) => context.path,
  ip: (context) => context.ip,
  route: routeOf,
  templates: (context) => templatesOf(routeOf(context)?.path),
  setStatus: (context, status) => void (context.status = status),
  send: (context, body) => void (body ? (context.body = body) : context.res.end()),
};

/** Koa middleware that puts each request through the rules of `spillway`. */
export function protect(spillway: Protector, options: ProtectOptions = {}): Middleware {
  checkHttpOptions(options);
  const { onRefused } = options;
  const gate = new HttpGate(spillway, koa, {
    ...options,
    onRefused: onRefused && ((context, _same, refusal) => onRefused(context, refusal)),
  });
  return async function spillwayProtect(context, next) {
    if (await gate.passes(context, context)) await next();
  };
}
