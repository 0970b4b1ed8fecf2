import {
  HttpException,
  Inject,
  UseInterceptors,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { NEVER, type Observable } from 'rxjs';
import { HttpGate, type Protector } from '../../http/http-gate';
import { checkHttpOptions } from '../../http/http-options';
import { Spillway } from '../../spillway';
import { platformOf, platforms, type PlatformFramework, type ProtectOptions } from './platforms';

/** Inside Nest's pipeline a refusal is an exception, which filters and outer interceptors see. */
function throwing(framework: PlatformFramework): PlatformFramework {
  return {
    ...framework,
    send(response, body) {
      if (body === undefined) return framework.send(response);
      const problem = JSON.parse(body);
      throw new HttpException(problem, problem.status);
    },
  };
}

/** Decides after the guards have run, so that hooks can read who has signed in. */
export class SpillwayInterceptor implements NestInterceptor {
  readonly #gates: Record<keyof typeof platforms, HttpGate<unknown, unknown>>;

  constructor(spillway: Protector, options: ProtectOptions) {
    this.#gates = {
      express: new HttpGate(spillway, throwing(platforms.express), options),
      fastify: new HttpGate(spillway, throwing(platforms.fastify), options),
    };
  }

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    if (context.getType() !== 'http') return next.handle();
    const http = context.switchToHttp();
    const response = http.getResponse();
    const passes = await this.#gates[platformOf(response)].passes(http.getRequest(), response);
    // `onRefused` has answered or the client has gone, so Nest must send nothing.
    return passes ? next.handle() : NEVER;
  }
}

/** Puts a controller or one handler through the rules after its guards, with these attributes. */
export function Protect(options: ProtectOptions = {}): MethodDecorator & ClassDecorator {
  checkHttpOptions(options);
  class RouteInterceptor extends SpillwayInterceptor {
    constructor(spillway: Protector) {
      super(spillway, options);
    }
  }
  Inject(Spillway)(RouteInterceptor, undefined, 0);
  return UseInterceptors(RouteInterceptor);
}
