import { Engine } from '@spillway/engine';
import { Leases } from '@spillway/quota';
import { startRedis } from '@spillway/testbed';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { servicePath, startTestServer } from '../../test/server';
import { ServiceStore } from '../services/service-store';
import { Counters } from './counters';

const hourly = { kind: 'rate', limit: 5, per: '1h', scope: 'cluster', exact: true };
const rules = [
  { name: 'user', by: ['user'], overrides: [{ match: { user: 'vip' }, limit: 9 }] },
  { name: 'secret', by: ['header.authorization'], algorithm: 'sliding-window' },
  { name: 'total' },
  { name: 'local', scope: 'instance', exact: undefined },
].map((rule) => ({ ...hourly, ...rule, match: { resource: rule.name } }));
const orders = { environment: 'default', service: 'orders' };

describe.each(['memory', 'Redis'])('counters in %s', (kind) => {
  let api, redis;
  beforeAll(async () => {
    redis = kind === 'Redis' ? await startRedis() : undefined;
    api = await startTestServer({ redisUrl: redis?.url });
    await api.call('PUT', `${servicePath('orders')}/policy`, { body: { rules } });
  });
  afterAll(async () => {
    await api.close();
    await redis?.close();
  });

  const keys = (rule, action, body?, token?) =>
    api.call('POST', `${servicePath('orders')}/rules/${rule}/keys/${action}`, { body, token });

  /** How many of `count` calls pass on a new instance of `service`. */
  async function passes(count, resource, attributes = {}, service = orders) {
    const exchange = (requests) => api.get(Counters).exchange(service, requests);
    const engine = new Engine({ shared: new Leases({ exchange }, { deadlineMs: 20_000 }) });
    engine.apply(await api.get(ServiceStore).read(orders));
    const calls = Array.from({ length: count }, () => engine.check(resource, attributes));
    const decisions = await Promise.all(calls);
    engine.close();
    return decisions.filter(({ allowed }) => allowed).length;
  }

  it('keeps services and environments apart', async () => {
    expect(await passes(9, 'total')).toBe(5);
    expect(await passes(9, 'total')).toBe(0);
    expect(await passes(9, 'total', {}, { ...orders, service: 'billing' })).toBe(5);
    expect(await passes(9, 'total', {}, { ...orders, environment: 'staging' })).toBe(5);
    expect((await keys('total', 'lookup')).body).toMatchObject({ key: '', remaining: 0 });
  });

  it('looks a key up by itself or by attributes, and spends nothing', async () => {
    await passes(2, 'user', { user: 'vip' });
    for (const selector of [{ key: 'vip' }, { attributes: { user: 'vip' } }]) {
      const { status, body } = await keys('user', 'lookup', selector);
      expect([status, body]).toMatchObject([200, { key: 'vip', capacity: 9, remaining: 7 }]);
      expect(body.resetMs / 400_000).toBeCloseTo(0.95, 0.8);
    }
    const unused = await keys('user', 'lookup', { key: 'new' });
    expect(unused.body).toEqual({ key: 'new', capacity: 5, remaining: 5, resetMs: 0 });
  });

  it('lets an operator reset one key, and audits it without the credential', async () => {
    const attributes = { 'header.authorization': 'Bearer abc' };
    const other = { 'header.authorization': 'Bearer other' };
    await Promise.all([passes(5, 'secret', attributes), passes(5, 'secret', other)]);
    const viewer = await api.createToken({ name: 'viewer', role: 'viewer' });
    const operator = await api.createToken({ name: 'on-call', role: 'operator' });
    expect((await keys('secret', 'reset', { attributes }, viewer.token)).status).toBe(403);
    expect((await keys('secret', 'lookup', { attributes }, viewer.token)).body.remaining).toBe(0);
    expect((await keys('secret', 'lookup', { key: 'Bearer abc' })).body.remaining).toBe(0);

    expect((await keys('secret', 'reset', { attributes }, operator.token)).body.remaining).toBe(5);
    expect([await passes(9, 'secret', attributes), await passes(9, 'secret', other)]).toEqual([
      5, 0,
    ]);
    const audit = JSON.stringify((await api.call('GET', '/api/v1/audit?search=key.reset')).body);
    expect(audit).toMatch(/on-call.*~hash:.* of secret/);
    expect(audit).not.toContain('Bearer');
  });

  it('takes no reset from an instance', async () => {
    const exchange = api.get(Counters).exchange(orders, [{ op: 'reset' }]);
    await expect(exchange).rejects.toThrow('Only an operator');
  });

  it.each([
    ['nothing', {}, 404, 'no rule named'],
    ['local', {}, 422, 'scope: cluster'],
    ['user', { attributes: { tier: 'vip' } }, 422, 'counts by user'],
    ['total', { key: 'a' }, 422, 'no "by"'],
  ])('names what is wrong with %s %o', async (rule, selector, status, detail) => {
    const { body } = await keys(rule, 'reset', selector);
    expect(body).toMatchObject({ status, detail: expect.stringContaining(detail) });
  });

  it('audits a reset only when the store took it', async () => {
    await redis?.stop();
    const { status } = await keys('user', 'reset', { key: 'late' });
    const { body } = await api.call('GET', '/api/v1/audit?search=late');
    expect([status, JSON.stringify(body).includes('late')]).toEqual(
      redis ? [503, false] : [200, true],
    );
  });
});
