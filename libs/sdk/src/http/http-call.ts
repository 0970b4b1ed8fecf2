import type { IncomingMessage } from 'node:http';
import type { AttributeSource, AttributeValue, EnterOptions, Permit } from '@spillway/engine';
import type { RequestReader } from './framework';
import { readField } from './read-field';

/** Registered, so that gates from both builds of the package find the same calls. */
const CALL_KEY = Symbol.for('spillway.http.callKey');

/** Where a request keeps its call: one key for each `Spillway`, so that it is charged once. */
export function callKeyOf(spillway: object): symbol {
  return ((spillway as { [CALL_KEY]?: symbol })[CALL_KEY] ??= Symbol('spillway'));
}

/**
 * What keeps the calls of one of Node's requests. A new field on the request itself costs
 * microseconds under Express (see `readField`), and so does a `WeakMap`; on this array it is free.
 */
export function holderOf(message: IncomingMessage): object {
  return readField(message, 'rawHeaders') ?? message;
}

/** The permit of a request, or of a Koa or Hono context, that `protect` has decided. */
export function permitOf(spillway: object, request: object): Permit | undefined {
  const { raw, req } = request as { raw?: object; req?: object };
  const key = callKeyOf(spillway);
  for (const each of [request, raw, req]) {
    const call = each && Reflect.get(holderOf(each as IncomingMessage), key);
    if (call) return (call as HttpCall<never>).permit;
  }
  return undefined;
}

/** One request under one `Spillway`. It is also its own `EnterOptions`, to allocate no other. */
export class HttpCall<Request> implements EnterOptions, AttributeSource {
  cost: number | undefined = undefined;
  permit: Permit | undefined = undefined;
  ended = false;
  #abort: AbortController | undefined;

  constructor(
    private readonly reader: RequestReader<Request>,
    private readonly request: Request,
    readonly resource: string,
    private readonly method: string,
    /** Undefined until a rule needs it, where the name did not. */
    private path: string | undefined,
    readonly probe: boolean,
  ) {}

  get source(): AttributeSource {
    return this;
  }

  /** Made only for a request that has to wait. */
  get signal(): AbortSignal {
    if (this.ended) return AbortSignal.abort();
    return (this.#abort ??= new AbortController()).signal;
  }

  attribute(name: string): AttributeValue {
    const { reader, request } = this;
    if (name === 'ip') return reader.ip(request);
    if (name === 'path') return (this.path ??= reader.path(request));
    if (name === 'method') return this.method;
    if (name.startsWith('header.')) {
      const value = reader.header(request, name.slice('header.'.length));
      return Array.isArray(value) ? value.join(', ') : value;
    }
    if (!name.startsWith('query.')) return undefined;
    const value = reader.query(request, name.slice('query.'.length));
    return Array.isArray(value) ? value[0] : value;
  }

  /** The response is over, so a request that still waits in a queue leaves it. */
  end(): void {
    this.ended = true;
    this.#abort?.abort();
  }
}
