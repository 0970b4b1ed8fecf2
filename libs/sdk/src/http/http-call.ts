import type { IncomingMessage } from 'node:http';
import type { AttributeSource, AttributeValue, EnterOptions, Permit } from '@spillway/engine';
import { readField } from './read-field';
import type { RouteName } from './route-names';

/** One request under one `Spillway`. It is also its own `EnterOptions`, to allocate no other. */
export class HttpCall<Request> implements EnterOptions, AttributeSource {
  cost: number | undefined = undefined;
  permit: Permit | undefined = undefined;
  ended = false;
  #abort: AbortController | undefined;
  #query: URLSearchParams | undefined;

  constructor(
    private readonly framework: { ip(request: Request): string | undefined },
    private readonly request: Request,
    private readonly message: IncomingMessage,
    readonly method: string,
    readonly path: string,
    readonly name: RouteName,
    readonly probe: boolean,
  ) {}

  get source(): AttributeSource {
    return this;
  }

  /** Made only for a request that has to queue. */
  get signal(): AbortSignal {
    return (this.#abort ??= new AbortController()).signal;
  }

  attribute(name: string): AttributeValue {
    if (name === 'path') return this.path;
    if (name === 'method') return this.method;
    if (name === 'ip') return this.framework.ip(this.request);
    if (name.startsWith('header.')) {
      const value = readField(this.message, 'headers')[name.slice('header.'.length)];
      return Array.isArray(value) ? value.join(', ') : value;
    }
    if (!name.startsWith('query.')) return undefined;
    this.#query ??= new URLSearchParams(/^[^#?]*(\?[^#]*)/.exec(this.message.url ?? '')?.[1]);
    return this.#query.get(name.slice('query.'.length));
  }

  /** The response is over, so a request that still waits in a queue leaves it. */
  end(): void {
    this.ended = true;
    this.#abort?.abort();
  }
}
