import type { INestApplicationContext, Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { bearerOf } from '../auth/authenticator';
import type { Principal } from '../auth/principal';
import { sendProblem } from '../http/problem';
import { Callers } from './callers';

/** For a proxy that must leave `Authorization` as its client sent it. */
export const TOKEN_HEADER = 'x-spillway-token';

type Handler = (caller: Principal, request: FastifyRequest, reply: FastifyReply) => unknown;

interface LeanConfig {
  lean?: { controller: Type<Record<string | symbol, Handler>>; method: string | symbol };
}

/**
 * A route that is called for every request of some other service. Nest declares and documents it,
 * and Fastify calls the method directly: no guard, pipe, browser header or log line. It takes the
 * place of `@Access`: the method gets a caller whom `Callers` accepts, and must check the scope.
 */
export function Lean(): MethodDecorator {
  return (target, method, descriptor) =>
    RouteConfig({ lean: { controller: target.constructor, method } })(target, method, descriptor);
}

/** `app` is asked for once Nest registers its routes. */
export function serveLeanRoutes(
  fastify: FastifyInstance,
  app: () => INestApplicationContext,
): void {
  fastify.addHook('onRoute', (route) => {
    const { lean } = (route.config ?? {}) as LeanConfig;
    if (!lean) return;
    const callers = app().get(Callers);
    const controller = app().get(lean.controller);
    const handle = controller[lean.method]!.bind(controller);
    route.helmet = false;
    const serve = async (request: FastifyRequest, reply: FastifyReply): Promise<void> => {
      try {
        const { authorization, [TOKEN_HEADER]: token } = request.headers;
        const found = callers.identify((token as string | undefined) ?? bearerOf(authorization));
        await handle(found instanceof Promise ? await found : found, request, reply);
      } catch (error) {
        sendProblem(error, reply);
      }
    };
    route.handler = (request, reply) => void serve(request, reply);
  });
}
