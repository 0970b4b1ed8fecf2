import { describe, expect, it } from 'vitest';
import { permitOf } from '../../src/http/http-call';
import { rate } from '../fake-server';
import type { Stack } from '../stacks';
import { as, queryOf, serveOn, userOf } from './app';

const from = (address) => ['/', { headers: { 'x-forwarded-for': address } }];

export function testLimits(stack: Stack) {
  const serve = serveOn(stack);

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
      const { statuses } = await serve(byIp, {}, { trustProxy: true });
      expect(await statuses(from(first), from(other))).toEqual([200, 200]);
      expect(await statuses(...same.map(from))).toEqual(same.map(() => 429));
    });

    it('takes the IPv6 prefix from a setting', async () => {
      const { statuses } = await serve(
        byIp,
        {},
        { trustProxy: true, settings: { ipv6Prefix: 64 } },
      );
      const addresses = ['2001:db8:0:100::1', '2001:db8:0:101::1', '2001:db8:0:101::2'];
      expect(await statuses(...addresses.map(from))).toEqual([200, 200, 429]);
    });

    it('keeps keys apart, whatever they hold', async () => {
      const attributes = (request) => {
        const query = queryOf(request);
        return query.long ? { a: 'x'.repeat(2 ** 20) + query.long, b: 1 } : query;
      };
      const { statuses } = await serve([rate(1, { by: ['a', 'b'] })], { attributes });
      const keys = ['/?a=x:y&b=z', '/?a=x&b=y:z', '/?a=__proto__&b=', '/?long=1', '/?long=2'];
      expect(await statuses(...keys)).toEqual(keys.map(() => 200));
      expect(await statuses(...keys)).toEqual(keys.map(() => 429));
    });

    it('reads headers, and the first value of a query parameter', async () => {
      const { statuses } = await serve([rate(1, { by: ['header.X-User', 'query.q'] })]);
      const requests = [as('a', '/?q=1'), as('a', '/?q=2'), as('b', '/?q=1')];
      expect(await statuses(...requests)).toEqual([200, 200, 200]);
      expect(await statuses(as('a', '/?%71=%31'), as('a', '/?q=1&q=3'))).toEqual([429, 429]);
    });
  });

  describe('what is limited', () => {
    it('charges each rule once when mounted twice, and adds the later attributes', async () => {
      const rules = [rate(3), rate(1, { name: 'per-user', by: ['user'], onMissing: 'skip' })];
      const { statuses } = await serve(rules, {}, { onRoute: { attributes: userOf } });
      expect(await statuses(...[...'aabcd'].map((user) => as(user)))).toEqual([
        200, 429, 200, 200, 429,
      ]);
    });

    it('names a request by its route, with HEAD under GET, and stays so under a scan', async () => {
      const { statuses, resources } = await serve([rate(22)]);
      const scan = Array.from({ length: 20 }, (_, i) => (i % 2 ? `/orders/${i}` : `/scan-${i}`));
      await statuses(...scan, ['/orders/1', { method: 'HEAD' }]);
      expect(await statuses('/scan', '/scan')).toEqual([404, 429]);
      const named = stack.name.includes('fastify, by app.use') ? [] : ['GET /orders/:id'];
      expect([...new Set(resources)]).toEqual(['GET (unmatched)', ...named]);
    });

    it('gives a handler its permit', async () => {
      const { statuses, reached, spillway } = await serve([rate(5)]);
      await statuses('/');
      expect(permitOf(spillway, reached[0].request)).toMatchObject({ rule: 'limit', remaining: 4 });
    });

    it('charges a cost, and turns a bad one into an error', async () => {
      const { statuses } = await serve([rate(5)], {
        cost: (request) => Number(queryOf(request).n),
      });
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
      const { statuses, reached } = await serve([rate(2, { by: ['user'] })], { attributes });
      expect(await statuses('/', '/', '/')).toEqual([500, 500, 429]);
      expect(reached).toEqual([]);
    });

    it('waits for an attribute hook that is async', async () => {
      const attributes = async (request) => userOf(request);
      const { statuses } = await serve([rate(1, { by: ['user'] })], { attributes });
      expect(await statuses(as('a'), as('b'), as('a'))).toEqual([200, 200, 429]);
    });
  });
}
