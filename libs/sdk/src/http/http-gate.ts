import type { IncomingMessage, ServerResponse } from 'node:http';
import { normalizePath, type Attributes, type Outcome, type Permit } from '@spillway/engine';
import type { Spillway } from '../spillway';
import { refusalOf, setRateLimitHeaders, setRetryAfter } from './answers';
import { HttpCall } from './http-call';
import { checkHttpOptions, DEFAULT_PROBES, type HttpOptions } from './http-options';
import { readField } from './read-field';
import { onResponseEnd } from './response-end';
import { RouteNames, type RouteName } from './route-names';

/** By shape, so that an instance from the CommonJS build suits an adapter from the ESM one. */
export type Protector = Pick<Spillway, 'enter' | 'routes'>;

/** What the gate needs to know of one framework. */
export interface Framework<Request, Response> {
  message(request: Request): IncomingMessage;
  reply(response: Response): ServerResponse;
  /** The whole path, as the framework's router reads it. */
  path(request: Request): string;
  /** The client's address, as the framework resolved it under its own proxy settings. */
  ip(request: Request): string | undefined;
  /** The route that the request has reached, if any: the same object each time. */
  route(request: Request): object | undefined;
  /** That route's templates, such as `/orders/:id`. It is asked seldom, so it may be slow. */
  templates(request: Request, path: string): string[];
}

/** Lets the request on or, given an error, hands it to the framework's error handling. */
export type Proceed = (error?: unknown) => void;

type Calls = WeakMap<object, HttpCall<never>>;

/** Registered, so that gates from both builds of the package find the same calls. */
const CALLS = Symbol.for('spillway.http.calls');

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

/** To a framework, some thrown values (`undefined`, `'route'`) mean "carry on". */
function asError(thrown: unknown): object {
  if (typeof thrown === 'object' && thrown !== null) return thrown;
  return new Error(`A Spillway hook threw ${String(thrown)}`);
}

/** Admits HTTP requests and settles their permits. Each adapter is a thin layer over this. */
export class HttpGate<Request, Response> {
  readonly #names: RouteNames;
  readonly #probes: Set<string>;
  /** By response: shared by every gate of one `Spillway`, so that a request is charged once. */
  readonly #calls: Calls;

  constructor(
    private readonly spillway: Protector,
    private readonly framework: Framework<Request, Response>,
    private readonly options: HttpOptions<Request, Response>,
  ) {
    if (typeof spillway?.enter !== 'function') {
      throw new TypeError('protect() needs a Spillway: protect(spillway, options)');
    }
    checkHttpOptions(options);
    this.#names = new RouteNames(spillway);
    this.#probes = new Set((options.probes ?? DEFAULT_PROBES).map((path) => normalizePath(path)));
    this.#calls = (spillway as { [CALLS]?: Calls })[CALLS] ??= new WeakMap();
  }

  /** Calls `proceed` at most once: not for a refusal, which it answers, nor once the client has gone. */
  handle(request: Request, response: Response, proceed: Proceed): void {
    let attributes;
    try {
      attributes = this.options.attributes?.(request);
    } catch (error) {
      return this.#admitToFail(request, response, proceed, error);
    }
    if (!isThenable(attributes)) return this.#admit(request, response, proceed, attributes);
    attributes.then(
      (resolved) => this.#admit(request, response, proceed, resolved),
      (error) => this.#admitToFail(request, response, proceed, error),
    );
  }

  /** Without its attributes a request could dodge a rule, so it is counted but reaches no handler. */
  #admitToFail(request: Request, response: Response, proceed: Proceed, error: unknown): void {
    this.#admit(request, response, () => proceed(asError(error)), undefined);
  }

  #admit(request: Request, response: Response, proceed: Proceed, attributes?: Attributes): void {
    const message = this.framework.message(request);
    const reply = this.framework.reply(response);
    if (readField(message, 'socket').destroyed || readField(reply, 'destroyed')) return;
    let call = this.#calls.get(reply) as HttpCall<Request> | undefined;
    let answer: Permit | Promise<Permit>;
    try {
      if (call?.permit) {
        answer = call.permit.extend(attributes);
      } else {
        call = this.#begin(request, response, message, reply);
        call.cost = this.options.cost?.(request);
        answer = this.spillway.enter(call.name.resource, attributes, call);
      }
    } catch (error) {
      return proceed(asError(error));
    }
    if (!isThenable(answer)) return this.#decided(request, response, proceed, call, answer);
    answer
      .then((permit) => this.#decided(request, response, proceed, call, permit))
      .catch((error) => proceed(asError(error)));
  }

  #begin(
    request: Request,
    response: Response,
    message: IncomingMessage,
    reply: ServerResponse,
  ): HttpCall<Request> {
    const method = readField(message, 'method')!;
    const path = this.framework.path(request);
    const normalPath = normalizePath(path);
    const verb = method === 'HEAD' ? 'GET' : method;
    let name = this.#names.nameOf(verb, normalPath);
    // Mounted on a route, the gate can learn the name before it is needed.
    if (this.#learn(request, verb, path, name)) name = this.#names.nameOf(verb, normalPath);
    const probe = this.#probes.has(normalPath);
    const call = new HttpCall(this.framework, request, message, method, path, name, probe);
    this.#calls.set(reply, call as HttpCall<never>);
    onResponseEnd(message, reply, () => {
      this.#calls.delete(reply);
      call.end();
      call.permit?.settle(this.#outcome(request, response, reply));
      this.#learn(request, verb, path, name);
    });
    return call;
  }

  #decided(
    request: Request,
    response: Response,
    proceed: Proceed,
    call: HttpCall<Request>,
    permit: Permit,
  ): void {
    if (call.ended) return permit.settle('cancelled');
    call.permit = permit;
    const reply = this.framework.reply(response);
    // Something else, such as a timeout, may have answered while this request waited.
    const open = !readField(reply, 'headersSent');
    if (open && this.options.headers !== false) setRateLimitHeaders(reply, permit);
    if (permit.allowed) proceed();
    else if (open)
      this.#refuse(request, response, permit).catch((error) => proceed(asError(error)));
    else reply.end();
  }

  async #refuse(request: Request, response: Response, permit: Permit): Promise<void> {
    const reply = this.framework.reply(response);
    const refusal = refusalOf(permit);
    reply.statusCode = refusal.status;
    setRetryAfter(reply, permit);
    if (this.options.onRefused) {
      await this.options.onRefused(request, response, refusal);
    } else {
      reply.setHeader('Content-Type', 'application/problem+json');
      reply.end(JSON.stringify(refusal.problem));
    }
  }

  #outcome(request: Request, response: Response, reply: ServerResponse): Outcome {
    if (!readField(reply, 'writableEnded')) return 'cancelled';
    const byStatus = readField(reply, 'statusCode') >= 500 ? 'failure' : 'success';
    try {
      return this.options.classify?.(request, response) ?? byStatus;
    } catch {
      // The response has gone, so there is nobody to hand this to.
      return byStatus;
    }
  }

  #learn(request: Request, method: string, path: string, name: RouteName): boolean {
    const route = this.framework.route(request);
    if (!route || !name.mayLearnFrom(route)) return false;
    for (const template of this.framework.templates(request, path)) {
      this.#names.learn(method, template);
    }
    return true;
  }
}
