import { createServer } from 'node:http';
import { describe, expect, it } from 'vitest';
import { RefusedError, TimeoutError } from '../..';
import { openSpillway, rate } from '../../../test/fake-server';
import { listen } from '../../../test/served';
import { hostTest, MAX_NAMED_HOSTS, NamedHosts } from './hosts';
import { protect } from './index';

const breaker = { name: 'b', kind: 'breaker', minimumCalls: 2, failureRate: '100%', openFor: '1h' };

/** `/hold` never answers; any other path is the status, with `?to=` as its `Location`. */
async function startCallee() {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://callee');
    const body = Buffer.concat(await request.toArray()).toString();
    seen.push({ method: request.method, body, headers: request.headers, response });
    if (pathname === '/hold') return;
    const location = searchParams.get('to');
    response.writeHead(Number(pathname.slice(1)), location === null ? {} : { location }).end('hi');
  });
  const host = `127.0.0.1:${await listen(server)}`;
  return { host, url: `http://${host}`, seen };
}

const fetchUnder = (rules, options?) =>
  protect(openSpillway({ service: 'orders', policy: { rules } }), options);

it('opens the breaker of one host on its 5xx, and gives each response back', async () => {
  const [a, b] = [await startCallee(), await startCallee()];
  const fetch = fetchUnder([breaker]);
  for (const code of [500, 503]) expect((await fetch(`${a.url}/${code}`)).status).toBe(code);
  await expect(fetch(`${a.url}/200`)).rejects.toMatchObject({
    reason: 'breaker',
    resource: a.host,
  });
  for (const code of [404, 429, 200]) expect((await fetch(`${b.url}/${code}`)).status).toBe(code);
});

it('lets the application name calls, classify them and fall back', async () => {
  const { url } = await startCallee();
  const fetch = fetchUnder([{ ...breaker, match: { resource: 'payments', tier: 'free' } }], {
    resource: () => 'payments',
    classify: ({ status }) => (status === 429 ? 'failure' : undefined),
    fallback: (error) => new Response(error.reason),
  });
  const text = async (tier) => (await fetch(`${url}/429`, { attributes: { tier } })).text();
  const texts = [await text('free'), await text('free'), await text('free'), await text('gold')];
  expect(texts).toEqual(['hi', 'hi', 'breaker', 'hi']);
});

it("aborts the request at the breaker's timeout", async () => {
  const { url, seen } = await startCallee();
  const fetch = fetchUnder([{ ...breaker, minimumCalls: 1_000, timeout: '50ms' }]);
  // On a busy machine the first call can time out before it arrives.
  while (seen.length === 0) await expect(fetch(`${url}/hold`)).rejects.toThrow(TimeoutError);
  await expect.poll(() => seen[0].response.destroyed).toBe(true);
});

it("rejects with the caller's own reason, running or queued, and frees the slot", async () => {
  const { url, seen } = await startCallee();
  const slot = { name: 'slot', kind: 'concurrency', limit: 1, queue: { maxWait: '1h' } };
  const fetch = fetchUnder([slot, { ...breaker, minimumCalls: 1 }], { fallback: Response.error });
  const [first, second] = [new AbortController(), new AbortController()];
  const running = fetch(new Request(`${url}/hold`, { signal: first.signal }));
  const queued = fetch(`${url}/hold`, { signal: second.signal });
  await expect.poll(() => seen.length).toBe(1);
  second.abort('second');
  await expect(queued).rejects.toBe('second');
  first.abort('first');
  await expect(running).rejects.toBe('first');
  expect((await fetch(`${url}/200`)).status).toBe(200);
});

it('is not held to the rules for inbound paths', async () => {
  const { url } = await startCallee();
  const fetch = fetchUnder([rate(0, { match: { path: '/200' } })]);
  expect((await fetch(`${url}/200`)).status).toBe(200);
});

describe('names', () => {
  it('are few however many hosts are called, and rules still apply to the rest', async () => {
    const rules = [rate(1, { match: { resource: 'late.test' } }), { ...breaker, minimumCalls: 1 }];
    const fetch = fetchUnder(rules, {
      fetch: async (url) => new Response('', { status: url.includes('bad') ? 500 : 200 }),
    });
    for (let i = 0; i < MAX_NAMED_HOSTS; i++) await fetch(`http://host-${i}.test/`);
    await fetch('http://late.test/');
    await expect(fetch('http://LATE.test.:80/x')).rejects.toThrow(RefusedError);
    // Two hosts past the bound share one breaker, where a success and a failure do not open it.
    await fetch('http://bad.test/');
    expect((await fetch('http://bad.test/')).status).toBe(500);
  });

  it('pass from a host that has gone idle to a new one', () => {
    const named = new NamedHosts();
    for (let i = 0; i < MAX_NAMED_HOSTS; i++) named.holds(`host-${i}`, 0);
    const asked = [
      ['new', 1],
      ['host-0', 899_000],
      ['new', 900_000],
      ['host-0', 900_000],
    ] as const;
    expect(asked.map(([name, at]) => named.holds(name, at))).toEqual([false, true, true, true]);
  });
});

describe('who is calling', () => {
  it.each([
    ['http://orders:9/', true],
    ['http://a.b.Corp.test./', true],
    ['https://pay.test/', true],
    ['http://pay.test/', false],
    ['http://notcorp.test/', false],
    ['http://a.corp.test.other.test/', false],
    ['http://orders@other.test/', false],
  ])('%s is internal: %s', (url, internal) => {
    expect(hostTest(['orders', '*.corp.test', 'pay.test:443'])(new URL(url))).toBe(internal);
  });

  it('is told to nobody by default, and never along a redirect to the outside', async () => {
    const [inside, outside] = [await startCallee(), await startCallee()];
    await fetchUnder([])(`${inside.url}/200`);
    const fetch = fetchUnder([], { internal: [inside.host] });
    await fetch(`${outside.url}/200`);
    const headers = { authorization: 'secret', accept: 'text/plain' };
    const response = await fetch(`${inside.url}/302?to=/302?to=${outside.url}/200`, { headers });
    expect([response.url, response.redirected]).toEqual([`${outside.url}/200`, true]);
    const told = ({ headers }) => [headers['spillway-caller'], headers.authorization].join();
    expect(inside.seen.map(told)).toEqual([',', 'orders,secret', 'orders,secret']);
    expect(outside.seen.map(told)).toEqual([',', ',']);
    expect(outside.seen[1].headers.accept).toBe('text/plain');
  });

  it('sends experiment groups to internal hosts only, beside other baggage', async () => {
    const [inside, outside] = [await startCallee(), await startCallee()];
    const policy = { experiments: [{ name: 'trial', share: '100%' }] };
    const spillway = openSpillway({ policy });
    const permit = await spillway.enter('GET /', { user: 'a' });
    const init = { permit, headers: { baggage: 'k=v' } };
    await protect(spillway, { internal: [inside.host] })(
      `${inside.url}/302?to=${outside.url}/200`,
      init,
    );
    expect(inside.seen[0].headers.baggage).toMatch(/^k=v, ?spillway\.trial=treatment$/);
    expect(outside.seen[0].headers.baggage).toBe('k=v');
  });

  it.each([301, 302, 303, 307, 308])('follows a %i as fetch does', async (status) => {
    const { url, host, seen } = await startCallee();
    const target = `${url}/${status}?to=/200`;
    const lastHops = async (send) => {
      for (const method of ['POST', 'PUT']) {
        await send(target, { method, body: 'text' });
        await send(new Request(target, { method, body: 'text' }));
      }
      return seen
        .splice(0)
        .map(({ method, body, headers }) => [method, body, headers['content-type']]);
    };
    expect(await lastHops(fetchUnder([], { internal: [host] }))).toEqual(await lastHops(fetch));
  });

  it('leaves a redirect to a caller who asks for it, and ends a loop', async () => {
    const { url, host } = await startCallee();
    const fetch = fetchUnder([], { internal: [host] });
    expect((await fetch(`${url}/302?to=/200`, { redirect: 'manual' })).status).toBe(302);
    await expect(fetch(`${url}/302?to=`)).rejects.toThrow('too many redirects');
    expect(() => fetchUnder([], { internal: ['*'] })).toThrow('must be like');
  });
});

it.each([[[]], [['127.0.0.1']]])('takes a Request as init, with internal %j', async (internal) => {
  const { url, seen } = await startCallee();
  const init = new Request('http://shop.test', { method: 'PUT', headers: { a: '1' }, body: 'x' });
  await fetchUnder([], { internal })(`${url}/200`, init);
  expect(seen).toMatchObject([{ method: 'PUT', headers: { a: '1' }, body: 'x' }]);
});
