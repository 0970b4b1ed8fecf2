import { describe, expect, it } from 'vitest';
import { ok, startApp } from '../../../test/express-app';
import { expressVersions } from '../../../test/express-versions';
import { rate } from '../../../test/fake-server';
import { protect } from './index';

const from = (address) => ['/', { headers: { 'x-forwarded-for': address } }];
const as = (user, path = '/') => [path, { headers: { 'x-user': user } }];
const userOf = (request) => ({ user: request.headers['x-user'] });

describe.each(expressVersions)('Express $version', ({ express }) => {
  async function serve(rules, options?, settings?) {
    const served = await startApp(express, rules, settings);
    served.app.use(served.guard(options), ok);
    return served;
  }

  describe('who is limited', () => {
    const byIp = [rate(1, { by: ['ip'] })];

    it('does not believe X-Forwarded-For when no proxy is trusted', async () => {
      const { statuses } = await serve(byIp);
      expect(await statuses(from('192.0.2.1'), from('192.0.2.2'))).toEqual([200, 429]);
    });

    it.each([
      [['192.0.2.4:5001', '192.0.2.4:5002'], '192.0.2.5:5001'],
      [['::ffff:192.0.2.4', '::ffff:c000:204', '192.0.2.4'], '::ffff:192.0.2.5'],
      [['2001:db8:0:100::1', '2001:DB8:0:1ff::2', '[2001:db8:0:101::3]:443'], '2001:db8:0:200::1'],
    ])('takes %j for one client, and %s for another', async ([first, ...same], other) => {
      const { app, statuses } = await serve(byIp);
      app.set('trust proxy', 'loopback');
      expect(await statuses(from(first), from(other))).toEqual([200, 200]);
      expect(await statuses(...same.map(from))).toEqual(same.map(() => 429));
    });

    it('takes the IPv6 prefix from a setting', async () => {
      const { app, statuses } = await serve(byIp, {}, { ipv6Prefix: 64 });
      app.set('trust proxy', 'loopback');
      const addresses = ['2001:db8:0:100::1', '2001:db8:0:101::1', '2001:db8:0:101::2'];
      expect(await statuses(...addresses.map(from))).toEqual([200, 200, 429]);
    });

    it('keeps keys apart, whatever they hold', async () => {
      const attributes = ({ query }) =>
        query.long ? { a: 'x'.repeat(2 ** 20) + query.long, b: 1 } : query;
      const { statuses } = await serve([rate(1, { by: ['a', 'b'] })], { attributes });
      const keys = ['/?a=x:y&b=z', '/?a=x&b=y:z', '/?a=__proto__&b=', '/?long=1', '/?long=2'];
      expect(await statuses(...keys)).toEqual(keys.map(() => 200));
      expect(await statuses(...keys)).toEqual(keys.map(() => 429));
    });

    it('reads headers and the query, and the address only when a rule needs it', async () => {
      const { app, statuses } = await serve([rate(1, { by: ['header.X-User', 'query.q'] })]);
      let lookups = 0;
      app.set('trust proxy', () => ++lookups > 0);
      const ask = (user, path) => [
        path,
        { headers: { 'x-user': user, 'x-forwarded-for': '192.0.2.1' } },
      ];
      const requests = [
        ask('a', '/?q=1'),
        ask('a', '/?q=2'),
        ask('b', '/?q=1'),
        ask('a', '/?%71=%31'),
      ];
      expect(await statuses(...requests)).toEqual([200, 200, 200, 429]);
      expect(lookups).toBe(0);
    });
  });

  describe('what is limited', () => {
    it.each([
      ['/LOGIN'],
      ['/login/'],
      ['/login?x=1'],
      ['/login#x'],
      ['/login\\#x'],
      ['/%6cogin'],
      ['http://shop.test/login'],
      ['/old-login'],
      ['/login', { method: 'HEAD' }],
    ])('counts %s %j under the rule for GET /login', async (...request) => {
      const { app, guard, statuses } = await startApp(express, [
        rate(1, { match: { resource: 'GET /login' } }),
      ]);
      app.use((request, _response, next) => {
        request.url = request.url.replace('/old-', '/');
        next();
      });
      app.use(guard()).get('/login', ok);
      expect(await statuses('/login', request, '/other')).toEqual([200, 429, 404]);
    });

    it('matches the whole path when mounted under a prefix', async () => {
      const { app, guard, statuses } = await startApp(express, [
        rate(1, { match: { path: ['/api/orders', '/api'] } }),
      ]);
      app.use('/api', guard(), ok);
      const paths = ['/api/orders', 'http://shop.test/API/orders', '/api', '/api/other'];
      expect(await statuses(...paths)).toEqual([200, 429, 429, 200]);
    });

    it('charges each rule once when mounted twice, and adds the later attributes', async () => {
      const { app, guard, statuses } = await startApp(express, [
        rate(3),
        rate(1, { name: 'per-user', by: ['user'], onMissing: 'skip' }),
      ]);
      app.use(guard()).get('/', guard({ attributes: userOf }), guard(), ok);
      expect(await statuses(...[...'aabcd'].map((user) => as(user)))).toEqual([
        200, 429, 200, 200, 429,
      ]);
    });

    it('charges each of two Spillways', async () => {
      const { app, guard, statuses } = await startApp(express, [rate(9)]);
      const other = await startApp(express, [rate(1)]);
      app.use(guard(), other.guard(), ok);
      expect(await statuses('/', '/')).toEqual([200, 429]);
    });

    it('charges a cost, and turns a bad one into an error', async () => {
      const { statuses } = await serve([rate(5)], { cost: ({ query }) => Number(query.n) });
      expect(await statuses('/?n=x', '/?n=-1', '/?n=4', '/?n=2', '/?n=1')).toEqual([
        500, 500, 200, 429, 200,
      ]);
    });

    it('holds health probes only to access rules and rules that name them', async () => {
      const rules = [
        rate(0),
        rate(1, { name: 'named', match: { path: '/readyz' } }),
        { name: 'no', kind: 'access', action: 'deny', match: { user: 'banned' } },
      ];
      const { statuses } = await serve(rules, { attributes: userOf });
      expect(await statuses('/healthz', '/metrics?x', as('banned', '/healthz'))).toEqual([
        200, 200, 403,
      ]);
      expect(await statuses('/readyz', '/readyz', '/healthz/x')).toEqual([200, 429, 429]);
      const custom = await serve(rules, { probes: ['/Ping'] });
      expect(await custom.statuses('/ping', '/healthz')).toEqual([200, 429]);
    });

    it.each([
      ['throws', () => JSON.parse('{')],
      ['rejects with nothing', () => Promise.reject()],
      ['rejects with "route"', () => Promise.reject('route')],
    ])('lets nothing reach a handler when the attribute hook %s', async (_, attributes) => {
      const { statuses } = await serve([rate(2, { by: ['user'] })], { attributes });
      expect(await statuses('/', '/', '/')).toEqual([500, 500, 429]);
    });

    it('waits for an attribute hook that is async', async () => {
      const attributes = async (request) => userOf(request);
      const { statuses } = await serve([rate(1, { by: ['user'] })], { attributes });
      expect(await statuses(as('a'), as('b'), as('a'))).toEqual([200, 200, 429]);
    });
  });

  describe('answers', () => {
    it('states the limit, and refuses with a problem', async () => {
      const { call } = await serve([rate(2)]);
      const first = await call('/');
      expect(first.headers['ratelimit-policy']).toBe('"limit";q=2;w=3600');
      expect(first.headers.ratelimit).toBe('"limit";r=1;t=1800');
      expect(first.headers['retry-after']).toBeUndefined();
      await call('/');
      const { status, headers, body } = await call('/');
      expect([status, headers['content-type']]).toEqual([429, 'application/problem+json']);
      expect(Number(headers['retry-after'])).toBeGreaterThan(1_700);
      expect(headers.ratelimit).toBe(`"limit";r=0;t=${headers['retry-after']}`);
      expect(JSON.parse(body)).toMatchObject({
        type: 'https://iana.org/assignments/http-problem-types#quota-exceeded',
        status: 429,
        'violated-policies': ['limit'],
      });
    });

    it.each([
      [{ kind: 'access', action: 'deny' }, 403, undefined],
      [{ kind: 'concurrency', limit: 0 }, 503, ['rule']],
    ])('answers %j with %i', async (rule, status, violated) => {
      const answer = await (await serve([{ name: 'rule', ...rule }])).call('/');
      expect(answer.status).toBe(status);
      expect(JSON.parse(answer.body)['violated-policies']).toEqual(violated);
      expect(answer.headers.ratelimit).toBeUndefined();
    });

    it('lets the application word a refusal, and leave out the headers', async () => {
      const onRefused = (_request, response, { decision }) => response.send(`no: ${decision.rule}`);
      const { call } = await serve([rate(1)], { onRefused, headers: false });
      expect((await call('/')).headers.ratelimit).toBeUndefined();
      const { status, body, headers } = await call('/');
      expect([status, body, 'retry-after' in headers]).toEqual([429, 'no: limit', true]);
    });

    it('still refuses when the refusal hook fails', async () => {
      const { statuses } = await serve([rate(0)], { onRefused: () => Promise.reject() });
      expect(await statuses('/')).toEqual([429]);
    });
  });
});

it('refuses bad arguments by name', () => {
  const spillway = { enter() {}, routes: [] };
  expect(() => protect({})).toThrow('needs a Spillway');
  expect(() => protect(spillway, { atributes() {} })).toThrow('did you mean "attributes"');
  expect(() => protect(spillway, { attributes: {} })).toThrow('attributes: must be a function');
});
