import { performance } from 'node:perf_hooks';
import type { Attributes, GuardContext, Outcome, Permit } from '@spillway/engine';
import { z } from 'zod';
import { CALLER_HEADER } from '../../http/caller-sample';
import { hook } from '../../http/http-options';
import { readOptions } from '../../options';
import type { Spillway } from '../../spillway';
import { HOST_PATTERN, hostOf, hostTest, NamedHosts } from './hosts';
import { fetchHopByHop } from './redirects';

export { CALLER_HEADER };

export interface ProtectOptions {
  /** Your own services' hosts, such as `*.svc.cluster.local`. Only they learn who is calling. */
  internal?: readonly string[];
  /** What they are told. The instance's `service` unless given. */
  caller?: string;
  /** The resource of a call. Its host unless given. */
  resource?(url: URL): string | undefined;
  /** What a breaker makes of a response. Unless it answers, a 5xx is a failure. */
  classify?(response: Response): Outcome | undefined;
  /** Answers in place of a refusal, a timeout or a network error. */
  fallback?(error: unknown, url: URL): Response | PromiseLike<Response>;
  /** The global `fetch` unless given. */
  fetch?: typeof fetch;
}

export interface ProtectedInit extends RequestInit {
  /** For the rules, beside `host`. */
  attributes?: Attributes;
  /** Of the request being served, whose experiment groups travel on to an internal host. */
  permit?: Permit;
}

export type ProtectedFetch = (
  input: string | URL | Request,
  init?: ProtectedInit,
) => Promise<Response>;

const optionsSchema = z.strictObject({
  internal: z
    .array(z.string().regex(HOST_PATTERN, 'must be like "orders:8080" or "*.example.com"'))
    .optional(),
  caller: z
    .string()
    .regex(/^[!-~]{1,128}$/, 'must be printable ASCII without spaces')
    .optional(),
  resource: hook,
  classify: hook,
  fallback: hook,
  fetch: hook,
});

/** A `fetch` that puts each call through the rules of `spillway`, as an outbound call to its host. */
export function protect(spillway: Spillway, options: ProtectOptions = {}): ProtectedFetch {
  if (typeof spillway?.guard !== 'function') {
    throw new TypeError('protect() needs a Spillway: protect(spillway, options)');
  }
  readOptions('protect', optionsSchema, options);
  const { caller = spillway.service, classify, fallback } = options;
  const isInternal = hostTest(options.internal ?? []);
  const named = new NamedHosts();
  // Taken now, so that the result can replace the global one.
  const send = options.fetch ?? fetch;

  return async function spillwayFetch(input, given): Promise<Response> {
    // A `Request` can serve as `init`, and spreading one would lose its method, headers and body.
    if (given instanceof Request) return spillwayFetch(new Request(input, given), undefined);
    const { attributes, permit, ...init } = given ?? {};
    const request = input instanceof Request ? input : undefined;
    const url = new URL(request?.url ?? input.toString());
    // `data:` and `blob:` call nobody.
    if (!url.host) return send(input, init);
    const host = hostOf(url);
    const resource = options.resource?.(url) ?? host;
    const callerSignal = (init.signal === undefined ? request?.signal : init.signal) ?? undefined;
    callerSignal?.throwIfAborted();

    const headersFor = (hop: URL, own: Headers): Headers => {
      if (!isInternal(hop)) return own;
      const headers = new Headers(own);
      if (caller) headers.set(CALLER_HEADER, caller);
      const baggage = spillway.baggage(permit ?? attributes, own.get('baggage'));
      if (baggage === undefined) headers.delete('baggage');
      else headers.set('baggage', baggage);
      return headers;
    };
    const call = ({ signal }: GuardContext): Promise<Response> =>
      isInternal(url)
        ? fetchHopByHop(send, input, { ...init, signal }, headersFor)
        : send(input, { ...init, signal });

    return spillway.guard(resource, call, {
      attributes: { host, ...attributes },
      signal: callerSignal,
      unnamed: !named.holds(resource, performance.now()),
      classify(result) {
        if (!('value' in result)) return undefined;
        return classify?.(result.value) ?? (result.value.status >= 500 ? 'failure' : 'success');
      },
      fallback(error) {
        // A caller that has left wants no answer, and expects its own reason, even from a queue.
        if (!fallback || callerSignal?.reason?.name !== 'TimeoutError')
          callerSignal?.throwIfAborted();
        if (!fallback) throw error;
        return fallback(error, url);
      },
    });
  };
}
