import type { Request, RequestHandler, Response } from 'express';
import { HttpGate, type Protector } from '../../http/http-gate';
import type { HttpOptions } from '../../http/http-options';
import { express } from './framework';

export type { Problem, Refusal } from '../../http/answers';
export { permitOf } from '../../http/http-call';
export type { Protector } from '../../http/http-gate';
export type { HttpOptions } from '../../http/http-options';

export type ProtectOptions = HttpOptions<Request, Response>;

/** Express 4 and 5 middleware that puts each request through the rules of `spillway`. */
export function protect(spillway: Protector, options: ProtectOptions = {}): RequestHandler {
  const gate = new HttpGate(spillway, express, options);
  return function spillwayProtect(request, response, next) {
    gate.handle(request, response, next);
  };
}
