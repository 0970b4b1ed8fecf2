import { Inject } from '@nestjs/common';
import type { Attributes, GuardContext, GuardOptions } from '@spillway/engine';
import { z } from 'zod';
import { hook } from '../../http/http-options';
import { readOptions } from '../../options';
import { Spillway } from '../../spillway';

/* eslint-disable @typescript-eslint/no-explicit-any -- a decorator's options cannot see the method */
type AsyncMethod = (...args: any[]) => Promise<unknown>;

export interface GuardedOptions extends Pick<GuardOptions<any, never>, 'classify' | 'direction'> {
  /** Gets the method's arguments. */
  attributes?(...args: any[]): Attributes | undefined;
  cost?(...args: any[]): number;
  /** A function, or the name of a method. It gets the error, and then the method's arguments. */
  fallback?: string | ((this: any, error: unknown, ...args: any[]) => unknown);
}
/* eslint-enable @typescript-eslint/no-explicit-any */

type GuardedDecorator = <Method extends AsyncMethod>(
  prototype: object,
  name: string | symbol,
  descriptor: TypedPropertyDescriptor<Method>,
) => void;

const SPILLWAY = Symbol('spillway');
const SIGNAL_AT = Symbol('spillway.signalAt');

const optionsSchema = z.strictObject({
  attributes: hook,
  cost: hook,
  classify: hook,
  direction: z.enum(['inbound', 'outbound']).optional(),
  fallback: z.union([z.string(), hook]).optional(),
});

/** Marks the parameter of a `@Guarded` method that gets the signal of the breaker's timeout. */
export function GuardSignal(): ParameterDecorator {
  return (prototype, name, index) => Reflect.defineMetadata(SIGNAL_AT, index, prototype, name!);
}

/** Runs each call of an async method of a provider or controller under `spillway.guard`. */
export function Guarded(resource: string, options: GuardedOptions = {}): GuardedDecorator {
  readOptions('@Guarded', optionsSchema, options);
  const { attributes, cost, fallback, ...rest } = options;
  return (prototype, name, descriptor) => {
    const method = descriptor.value!;
    const place = `@Guarded on ${prototype.constructor.name}.${String(name)}`;
    if (typeof fallback === 'string' && typeof Reflect.get(prototype, fallback) !== 'function') {
      throw new TypeError(`${place}: the fallback "${fallback}" is not a method`);
    }
    const signalAt: number | undefined = Reflect.getOwnMetadata(SIGNAL_AT, prototype, name);
    Inject(Spillway)(prototype, SPILLWAY);

    async function guarded(this: { [SPILLWAY]?: Spillway }, ...args: unknown[]): Promise<unknown> {
      const spillway = this[SPILLWAY];
      if (!spillway) throw new Error(`${place} needs an instance that Nest has finished making`);
      const recover = typeof fallback === 'string' ? Reflect.get(this, fallback) : fallback;
      const run = (context: GuardContext): Promise<unknown> =>
        method.apply(
          this,
          signalAt === undefined ? args : Object.assign([...args], { [signalAt]: context.signal }),
        );
      return spillway.guard(resource, run, {
        ...rest,
        attributes: attributes?.(...args),
        cost: cost?.(...args),
        fallback: recover && ((error) => recover.call(this, error, ...args)),
      });
    }

    // Decorators below this one, such as `@Get`, have left their metadata on the function.
    for (const key of Reflect.getOwnMetadataKeys(method)) {
      Reflect.defineMetadata(key, Reflect.getOwnMetadata(key, method), guarded);
    }
    descriptor.value = Object.defineProperty(guarded, 'name', {
      value: method.name,
    }) as typeof method;
  };
}
