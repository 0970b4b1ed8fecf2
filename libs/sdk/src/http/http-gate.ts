import { normalizePath, type Attributes, type Outcome, type Permit } from '@spillway/engine';
import type { Spillway } from '../spillway';
import { Taps } from '../taps';
import { RateLimitHeaders, sendProblem, startRefusal } from './answers';
import { CallerSample } from './caller-sample';
import type { Framework } from './framework';
import { asError, isThenable } from './hook-results';
import { callKeyOf, HttpCall } from './http-call';
import { checkHttpOptions, DEFAULT_PROBES, type HttpOptions } from './http-options';
import { KnownRoutes } from './known-routes';
import { RouteNames, type RouteName } from './route-names';
import { verbOf } from './verb';

/** By shape, so that an instance from the CommonJS build suits an adapter from the ESM one. */
export type Protector = Pick<Spillway, 'enter' | 'routes' | 'adapt'>;

/** Lets the request on or, given an error, hands it to the framework's error handling. */
export type Proceed = (error?: unknown) => void;

/** Admits HTTP requests and settles their permits. Each adapter is a thin layer over this. */
export class HttpGate<Request, Response> {
  readonly names: RouteNames;
  readonly #known: KnownRoutes;
  readonly #probes: Set<string>;
  readonly #headers = new RateLimitHeaders();
  readonly #callKey: symbol;
  readonly #callers: CallerSample;

  constructor(
    private readonly spillway: Protector,
    private readonly framework: Framework<Request, Response>,
    private readonly options: HttpOptions<Request, Response>,
  ) {
    if (typeof spillway?.enter !== 'function') {
      throw new TypeError('protect() needs a Spillway: protect(spillway, options)');
    }
    checkHttpOptions(options);
    this.#probes = new Set((options.probes ?? DEFAULT_PROBES).map((path) => normalizePath(path)));
    this.names = new RouteNames(spillway);
    this.#known = new KnownRoutes(this.names, this.#probes);
    this.#callKey = callKeyOf(spillway);
    this.#callers = Taps.of(spillway)?.callers ?? new CallerSample();
    spillway.adapt();
  }

  /** Calls `proceed` or else `stop`: for a refusal, which it answers, or once the client has gone. */
  handle(request: Request, response: Response, proceed: Proceed, stop?: () => void): void {
    let attributes;
    try {
      attributes = this.options.attributes?.(request);
    } catch (error) {
      return this.#admitToFail(request, response, proceed, stop, error);
    }
    if (!isThenable(attributes)) return this.admit(request, response, proceed, stop, attributes);
    attributes
      .then(
        (resolved) => this.admit(request, response, proceed, stop, resolved),
        (error) => this.#admitToFail(request, response, proceed, stop, error),
      )
      .then(undefined, (error) => proceed(asError(error)));
  }

  /** `handle` as a promise of whether the request goes on. */
  passes(request: Request, response: Response): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const proceed: Proceed = (error) => (error ? reject(error) : resolve(true));
      this.handle(request, response, proceed, () => resolve(false));
    });
  }

  /** `handle`, with these attributes in place of the hook's. */
  admit(
    request: Request,
    response: Response,
    proceed: Proceed,
    stop: (() => void) | undefined,
    attributes: Attributes | undefined,
  ): void {
    if (this.framework.gone(request, response)) return stop?.();
    const holder = this.framework.holder(request) as Record<symbol, HttpCall<Request>>;
    let call = holder[this.#callKey];
    let answer: Permit | Promise<Permit>;
    try {
      if (call?.permit) {
        answer = call.permit.extend(attributes);
      } else {
        call = holder[this.#callKey] = this.#begin(request, response);
        call.cost = this.options.cost?.(request);
        answer = this.spillway.enter(call.resource, attributes, call);
      }
    } catch (error) {
      return proceed(asError(error));
    }
    if (!isThenable(answer)) return this.#decided(request, response, proceed, stop, call, answer);
    answer
      .then((permit) => this.#decided(request, response, proceed, stop, call, permit))
      .catch((error) => proceed(asError(error)));
  }

  /** Without its attributes a request could dodge a rule, so it is counted but reaches no handler. */
  #admitToFail(
    request: Request,
    response: Response,
    proceed: Proceed,
    stop: (() => void) | undefined,
    error: unknown,
  ): void {
    this.admit(request, response, () => proceed(asError(error)), stop, undefined);
  }

  #begin(request: Request, response: Response): HttpCall<Request> {
    const { framework } = this;
    if (this.#callers.wanted > 0) this.#callers.look(framework, request);
    const method = framework.method(request);
    const verb = verbOf(method);
    const pattern = framework.pattern?.(request);
    const known = pattern === undefined ? undefined : this.#known.resourceOf(verb, pattern);
    if (known === undefined) return this.#beginByPath(request, response, method, verb);
    const call = new HttpCall(framework, request, known, method, undefined, false);
    framework.onEnd(request, response, () => this.#end(request, response, call));
    return call;
  }

  #beginByPath(
    request: Request,
    response: Response,
    method: string,
    verb: string,
  ): HttpCall<Request> {
    const path = this.framework.path(request);
    const normalPath = normalizePath(path);
    let name = this.names.nameOf(verb, normalPath);
    // Mounted on a route, the gate can learn the name before it is needed.
    if (this.#learn(request, verb, path, name)) name = this.names.nameOf(verb, normalPath);
    const probe = this.#probes.has(normalPath);
    const call = new HttpCall(this.framework, request, name.resource, method, path, probe);
    this.framework.onEnd(request, response, () => {
      this.#end(request, response, call);
      this.#learn(request, verb, path, name);
    });
    return call;
  }

  #decided(
    request: Request,
    response: Response,
    proceed: Proceed,
    stop: (() => void) | undefined,
    call: HttpCall<Request>,
    permit: Permit,
  ): void {
    if (call.ended) {
      permit.settle('cancelled');
      return stop?.();
    }
    call.permit = permit;
    const { framework } = this;
    // Something else, such as a timeout, may have answered while this request waited.
    const open = !framework.headersSent(response);
    if (open && this.options.headers !== false) this.#headers.set(framework, response, permit);
    if (permit.allowed) return proceed();
    this.#refuse(request, response, permit, open).then(stop, (error) => proceed(asError(error)));
  }

  async #refuse(
    request: Request,
    response: Response,
    permit: Permit,
    open: boolean,
  ): Promise<void> {
    const { framework, options } = this;
    if (!open) return framework.send(response);
    const refusal = startRefusal(framework, response, permit);
    if (options.onRefused) await options.onRefused(request, response, refusal);
    else sendProblem(framework, response, refusal);
  }

  #end(request: Request, response: Response, call: HttpCall<Request>): void {
    call.end();
    if (call.permit?.allowed) call.permit.settle(this.#outcome(request, response));
  }

  #outcome(request: Request, response: Response): Outcome {
    const status = this.framework.finalStatus(response);
    if (status === undefined) return 'cancelled';
    const byStatus = status >= 500 ? 'failure' : 'success';
    try {
      return this.options.classify?.(request, response) ?? byStatus;
    } catch {
      // The response has gone, so there is nobody to hand this to.
      return byStatus;
    }
  }

  #learn(request: Request, method: string, path: string, name: RouteName): boolean {
    const route = this.framework.route?.(request);
    if (!route || !name.mayLearnFrom(route)) return false;
    for (const template of this.framework.templates!(request, path)) {
      this.names.learn(method, template);
    }
    return true;
  }
}
