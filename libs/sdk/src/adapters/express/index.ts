import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Request, RequestHandler, Response } from 'express';
import { HttpGate, type Framework, type Protector } from '../../http/http-gate';
import type { HttpOptions } from '../../http/http-options';
import { routeTemplates } from './route-templates';

export type { Problem, Refusal } from '../../http/answers';
export type ProtectOptions = HttpOptions<Request, Response>;

const express: Framework<Request, Response> = {
  message: (request): IncomingMessage => request,
  reply: (response): ServerResponse => response,
  // Not `originalUrl`: this follows rewrites, and parses odd targets just as the router does.
  path: (request) => request.baseUrl + request.path,
  ip: (request) => request.ip,
  route: (request) => request.route,
  templates: routeTemplates,
};

/** Express 4 and 5 middleware that puts each request through the rules of `spillway`. */
export function protect(spillway: Protector, options: ProtectOptions = {}): RequestHandler {
  const gate = new HttpGate(spillway, express, options);
  return function spillwayProtect(request, response, next) {
    gate.handle(request, response, next);
  };
}
