import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Request, RequestHandler, Response } from 'express';
import { HttpGate, type Framework, type Protector } from '../../http/http-gate';
import type { HttpOptions } from '../../http/http-options';
import { readField } from '../../http/read-field';
import { routeTemplates } from './route-templates';

export type { Problem, Refusal } from '../../http/answers';
export type ProtectOptions = HttpOptions<Request, Response>;

/** Printable ASCII from a slash up to any query, in a target without a fragment. */
const PLAIN_PATH = /^\/[!"$->@-~]*(?=$|\?[!"$-~]*$)/;

/** Not from `originalUrl`: this follows rewrites, and leaves odd targets to the router's parser. */
function wholePath(request: Request): string {
  const path = PLAIN_PATH.exec(readField(request, 'url'))?.[0] ?? request.path;
  return readField(request, 'baseUrl') + path;
}

const express: Framework<Request, Response> = {
  message: (request): IncomingMessage => request,
  reply: (response): ServerResponse => response,
  path: wholePath,
  ip: (request) => readField(request, 'ip'),
  route: (request) => readField(request, 'route'),
  templates: routeTemplates,
};

/** Express 4 and 5 middleware that puts each request through the rules of `spillway`. */
export function protect(spillway: Protector, options: ProtectOptions = {}): RequestHandler {
  const gate = new HttpGate(spillway, express, options);
  return function spillwayProtect(request, response, next) {
    gate.handle(request, response, next);
  };
}
