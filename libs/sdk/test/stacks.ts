import { createServer, type IncomingMessage, type Server } from 'node:http';
import { createAdaptorServer } from '@hono/node-server';
import Router from '@koa/router';
import { Get, Req, Res } from '@nestjs/common';
import Fastify from 'fastify';
import { Hono } from 'hono';
import Koa from 'koa';
import * as forExpress from '../src/adapters/express';
import * as forFastify from '../src/adapters/fastify';
import * as forHono from '../src/adapters/hono';
import * as forKoa from '../src/adapters/koa';
import * as forNest from '../src/adapters/nestjs';
import * as forNode from '../src/adapters/node';
import { expressVersions } from './express-versions';
import { createNest, decorate, serverOf } from './nest-app';

/** One application, which each stack builds in its own way. */
export interface Plan {
  spillway;
  options;
  /** The options of a second mount, on each route. */
  onRoute?;
  trustProxy?: boolean;
  /** Runs before the first mount. */
  before(message: IncomingMessage): Promise<void>;
  /** Serves every route, and gives the status. */
  handle(route: string, params: Record<string, string>, request): Promise<number>;
}

export interface Stack {
  name: string;
  build(plan: Plan): Server | Promise<Server>;
  /** An `onRefused` that answers with a text. */
  refuseWith(text: (refusal) => string): (...args) => unknown;
}

const ROUTES = [
  ...['/', '/login', '/throw', '/api/login', '/orders/:id', '/users/:id/posts'],
  ...['/hold/:id', '/status/:code', '/healthz', '/readyz', '/metrics', '/ping'],
];

/** Node's request, from whatever a hook is given. */
export const messageOf = (request): IncomingMessage =>
  request.env?.incoming ?? request.raw ?? request.req ?? request;

const FORGIVING = {
  caseSensitive: false,
  ignoreTrailingSlash: true,
  ignoreDuplicateSlashes: true,
  useSemicolonDelimiter: true,
};

const sends = (text) => (_request, response, refusal) => void response.send(text(refusal));
const ends = (text) => (_request, response, refusal) => void response.end(text(refusal));

/** Where the framework resolves no proxy, the application does. */
function withProxy({ options, trustProxy }: Plan) {
  const attributes = (request) => ({ ip: messageOf(request).headers['x-forwarded-for'] });
  return trustProxy ? { ...options, attributes } : options;
}

const expressStack = ({ version, express }): Stack => ({
  name: `Express ${version}`,
  refuseWith: sends,
  build({ spillway, options, onRoute, trustProxy, before, handle }) {
    const app = express().set('env', 'test').set('trust proxy', Boolean(trustProxy));
    app.use((request, _response, next) => before(request).then(next));
    app.use(forExpress.protect(spillway, options));
    for (const route of ROUTES) {
      app.get(
        route,
        onRoute ? forExpress.protect(spillway, onRoute) : [],
        (request, response, next) =>
          handle(route, request.params, request).then((code) => response.sendStatus(code), next),
      );
    }
    return createServer(app);
  },
});

const fastifyStack = (name: string, routerOptions): Stack => ({
  name,
  refuseWith: sends,
  async build({ spillway, options, onRoute, trustProxy, before, handle }) {
    const app = Fastify({ trustProxy, routerOptions });
    app.addHook('onRequest', (request) => before(request.raw));
    await app.register(forFastify.protect(spillway, options));
    const preHandler = onRoute && forFastify.protectHook(spillway, onRoute);
    for (const route of ROUTES) {
      app.get(route, { preHandler }, async (request, reply) =>
        reply.code(await handle(route, request.params, request)).send('ok'),
      );
    }
    await app.ready();
    return app.server;
  },
});

const koa: Stack = {
  name: 'Koa',
  refuseWith: (text) => (context, refusal) => (context.body = text(refusal)),
  build({ spillway, options, onRoute, trustProxy, before, handle }) {
    const app = Object.assign(new Koa({ proxy: trustProxy }), { silent: true });
    const router = new Router();
    for (const route of ROUTES) {
      router.get(
        route,
        ...(onRoute ? [forKoa.protect(spillway, onRoute)] : []),
        async (context) => {
          context.status = await handle(route, context.params, context);
        },
      );
    }
    app.use((context, next) => before(context.req).then(next));
    return createServer(app.use(forKoa.protect(spillway, options)).use(router.routes()).callback());
  },
};

const honoStack = (name: string, strict: boolean): Stack => ({
  name,
  refuseWith: (text) => (context, refusal) => context.text(text(refusal)),
  build(plan) {
    const { spillway, onRoute, before, handle } = plan;
    const app = new Hono({ strict }).onError((_error, context) => context.text('failed', 500));
    app.use((context, next) => before(context.env.incoming).then(next));
    app.use(forHono.protect(spillway, withProxy(plan)));
    for (const route of ROUTES) {
      if (onRoute) app.get(route, forHono.protect(spillway, onRoute));
      app.get(route, async (context) => {
        return new Response('ok', { status: await handle(route, context.req.param(), context) });
      });
    }
    return createAdaptorServer(app);
  },
});

const node: Stack = {
  name: 'node:http',
  refuseWith: ends,
  build(plan) {
    const { spillway, onRoute, before, handle } = plan;
    const routes = ROUTES.map((route) => `GET ${route}`);
    const onError = (_error, _request, response) => response.writeHead(500).end();
    const admit = forNode.protect(spillway, { ...withProxy(plan), routes, onError });
    const again = onRoute ? forNode.protect(spillway, onRoute) : (_q, _s, next) => next();
    const patternOf = (route) => new RegExp(`^${route.replace(/:(\w+)/, '(?<$1>[^/]+)')}$`);
    const serve = async (request) => {
      const { pathname } = new URL(request.url, 'http://localhost');
      const route = ROUTES.find((each) => patternOf(each).test(pathname));
      return route ? handle(route, patternOf(route).exec(pathname).groups, request) : 404;
    };
    return createServer(async (request, response) => {
      await before(request);
      const answer = async () => response.writeHead(await serve(request).catch(() => 500)).end();
      admit(request, response, () => again(request, response, answer));
    });
  },
};

const nestStack = (platform: string, way: 'module' | 'app.use', routerOptions = {}): Stack => ({
  name: `NestJS on ${platform}, by ${way}${routerOptions === FORGIVING ? ', forgiving' : ''}`,
  refuseWith: way === 'module' ? sends : ends,
  async build({ spillway, options, onRoute, trustProxy, before, handle }) {
    const Routes = function () {};
    for (const route of ROUTES) {
      Routes.prototype[route] = async (request, response) =>
        void response.status(await handle(route, request.params, request)).send('ok');
      decorate(
        Routes,
        route,
        [Get(route), ...(onRoute ? [forNest.Protect(onRoute)] : [])],
        [Req(), Res()],
      );
    }
    const mount = way === 'module' ? options : { mount: 'none' };
    const imports = [forNest.SpillwayModule.forRoot({ spillway, ...mount })];
    const metadata = { imports, controllers: [Routes] };
    const app = await createNest(platform, metadata, { trustProxy, routerOptions });
    const instance = app.getHttpAdapter().getInstance();
    if (platform === 'express') instance.set('trust proxy', Boolean(trustProxy));
    app.use((request, _response, next) => before(request).then(next));
    if (way === 'app.use') app.use(forNest.protect(spillway, options));
    return serverOf(app);
  },
});

export const stacks: Stack[] = [
  ...expressVersions.map(expressStack),
  fastifyStack('Fastify', {}),
  koa,
  honoStack('Hono', true),
  node,
  ...['express', 'fastify'].flatMap((on) => [nestStack(on, 'module'), nestStack(on, 'app.use')]),
];

/** The same, with routers set to take as many spellings of a path as they can. */
export const forgivingStacks: Stack[] = [
  fastifyStack('Fastify, forgiving', FORGIVING),
  honoStack('Hono, forgiving', false),
  nestStack('fastify', 'app.use', FORGIVING),
];
