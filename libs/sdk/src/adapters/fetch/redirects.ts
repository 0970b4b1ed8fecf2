const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;
const CREDENTIALS = ['authorization', 'proxy-authorization', 'cookie', 'host'];
const BODY_HEADERS = ['encoding', 'language', 'length', 'location', 'type'].map(
  (name) => `content-${name}`,
);

/**
 * `fetch` carries all but a few headers along a redirect to any host. So a call with headers for
 * trusted hosts only follows redirects here, by the Fetch standard's rules, and `headersFor` says
 * what each hop is sent.
 */
export async function fetchHopByHop(
  send: typeof fetch,
  input: string | URL | Request,
  init: RequestInit,
  headersFor: (url: URL, given: Headers) => Headers,
): Promise<Response> {
  const request = input instanceof Request ? input : undefined;
  const headers = new Headers(init.headers ?? request?.headers);
  let url = new URL(request?.url ?? input.toString());
  if ((init.redirect ?? request?.redirect ?? 'follow') !== 'follow') {
    return send(input, { ...init, headers: headersFor(url, headers) });
  }
  let method = init.method ?? request?.method ?? 'GET';
  // A `Request` gives its body only once, and a 307 needs it again.
  const spare = !init.body && request?.body ? request.clone() : undefined;
  let body = init.body;
  let hasBody = Boolean(body ?? spare);
  const hop = (): RequestInit => ({
    ...init,
    headers: headersFor(url, headers),
    redirect: 'manual',
  });
  let response = await send(input, hop());

  for (let count = 0; ; count++) {
    const { status } = response;
    const location = REDIRECTS.includes(status) ? response.headers.get('location') : null;
    if (location === null) {
      return count === 0
        ? response
        : Object.defineProperty(response, 'redirected', { value: true });
    }
    await response.body?.cancel();
    const next = new URL(location, url);
    if (count === MAX_REDIRECTS) throw new TypeError('fetch failed: too many redirects');
    if (!/^https?:$/.test(next.protocol)) throw new TypeError('fetch failed: redirected off HTTP');
    if (next.origin !== url.origin) for (const name of CREDENTIALS) headers.delete(name);
    if (status === 303 ? !/^(GET|HEAD)$/i.test(method) : status < 303 && /^POST$/i.test(method)) {
      [method, hasBody] = ['GET', false];
      for (const name of BODY_HEADERS) headers.delete(name);
    }
    body = hasBody ? (body ?? (await spare!.arrayBuffer())) : undefined;
    if (Symbol.asyncIterator in Object(body)) {
      throw new TypeError('fetch failed: a streamed body cannot follow a redirect');
    }
    url = next;
    response = await send(url, { ...hop(), method, body });
  }
}
