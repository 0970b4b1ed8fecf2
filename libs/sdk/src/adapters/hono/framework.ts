import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { onNode, type Framework } from '../../http/framework';

/** What `@hono/node-server` adds. A WebSocket upgrade has only `incoming`, and `app.request()` none. */
interface Bindings {
  incoming: IncomingMessage;
  outgoing: ServerResponse;
}

function bindingsOf({ env }: Context): Partial<Bindings> | undefined {
  return env?.server ?? env;
}

/** One request's way through one middleware. */
export class Exchange {
  readonly node: Bindings | undefined;
  /** Without Node's response, the middleware calls this when the handler has answered. */
  finish: (() => void) | undefined = undefined;

  constructor(readonly context: Context) {
    const bindings = bindingsOf(context);
    this.node = bindings?.outgoing ? (bindings as Bindings) : undefined;
  }
}

const node = onNode<Bindings, Bindings>(
  ({ incoming }) => incoming,
  ({ outgoing }) => outgoing,
);

/** `:id{[0-9]+}` gives `:id`, and a parameter that can hold a slash gives `*`. */
function withoutExpressions(path: string): string {
  return path.replace(/(:\w+)\{(.*?)\}(?=\??(?:\/|$))/g, (_whole, name, expression) =>
    /(?<!\\)\.[+*]|(?<!\^)\//.test(expression) ? '*' : name,
  );
}

function patternOf({ req }: Context): string | undefined {
  // Not `matchedRoutes` of hono/route, which fails on a context from Hono's other build.
  const routes = req.matchedRoutes;
  // Only middleware takes `next`, except in a sub-app with an error handler, which wraps them all.
  const route =
    routes.find(({ handler }) => handler.length < 2) ??
    routes.find(({ method }) => method !== 'ALL');
  return route?.path.includes('{') ? withoutExpressions(route.path) : route?.path;
}

function onAnswerOrAbort(exchange: Exchange, ended: () => void): void {
  const { signal } = exchange.context.req.raw;
  const finish = (exchange.finish = () => {
    exchange.finish = undefined;
    signal.removeEventListener('abort', finish);
    ended();
  });
  signal.addEventListener('abort', finish);
}

export const hono: Framework<Context, Exchange> = {
  method: ({ req }) => req.method,
  path: ({ req }) => req.path,
  ip: (context) => bindingsOf(context)?.incoming?.socket.remoteAddress,
  // Over HTTP/2 the host is only in the URL.
  header: ({ req }, name) =>
    req.header(name) ?? (name === 'host' ? new URL(req.url).host : undefined),
  query: ({ req }, name) => req.query(name),
  pattern: patternOf,
  holder: (context) => context,
  gone: ({ req }, exchange) =>
    exchange.node ? node.gone(exchange.node, exchange.node) : req.raw.signal.aborted,
  onEnd: (_context, exchange, ended) =>
    exchange.node
      ? node.onEnd(exchange.node, exchange.node, ended)
      : onAnswerOrAbort(exchange, ended),
  finalStatus({ context, node: bindings }) {
    if (bindings) return node.finalStatus(bindings);
    if (context.req.raw.signal.aborted) return undefined;
    return context.finalized ? context.res.status : 500;
  },
  headersSent: (exchange) => exchange.node?.outgoing.headersSent ?? false,
  // Hono carries the headers of `res` over to whatever response a handler returns.
  setHeader: ({ context }, name, value) => context.res.headers.set(name, value),
  setStatus: ({ context }, status) => context.status(status as ContentfulStatusCode),
  send: ({ context }, body = '') => void (context.res = context.body(body)),
};
