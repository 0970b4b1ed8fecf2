import { once } from 'node:events';
import { Get, Param } from '@nestjs/common';
import { describe, expect, it, vi } from 'vitest';
import { Spillway } from '../..';
import { rate } from '../../../test/fake-server';
import { createNest, decorate, serverOf } from '../../../test/nest-app';
import { clientOf, listen } from '../../../test/served';
import { as } from '../../../test/suite/app';
import { Guarded, GuardSignal, SpillwayModule } from './index';

describe.each(['express', 'fastify'])('NestJS on %s', (platform) => {
  async function serve(rules, options, Routes) {
    const useFactory = async () => ({ spillway: { policy: { rules } }, ...options });
    const imports = [SpillwayModule.forRootAsync({ useFactory })];
    const app = await createNest(platform, { imports, controllers: [Routes] });
    app.useGlobalGuards({
      canActivate(context) {
        const request = context.switchToHttp().getRequest();
        return (request.user = request.headers['x-user']) !== 'unknown';
      },
    });
    app.setGlobalPrefix('api');
    return { app, ...clientOf(await listen(await serverOf(app))) };
  }

  it('decides after the guards, and closes the instance that it made', async () => {
    class Routes {
      list() {}
    }
    decorate(Routes, 'list', [Get('orders')]);
    const rules = [rate(1, { by: ['user'], match: { resource: 'GET /api/orders' } })];
    const options = { mount: 'after-guards', attributes: ({ user }) => ({ user }) };
    const { app, statuses, call } = await serve(rules, options, Routes);
    const requests = ['unknown', 'a', 'b'].map((user) => as(user, '/api/orders'));
    expect(await statuses(...requests)).toEqual([403, 200, 200]);
    const { status, headers, body } = await call(...as('a', '/api/orders'));
    expect([status, 'retry-after' in headers]).toEqual([429, true]);
    expect(JSON.parse(body)['violated-policies']).toEqual(['limit']);
    const close = vi.spyOn(app.get(Spillway), 'close');
    await app.close();
    expect(close).toHaveBeenCalledOnce();
  });

  it('guards methods, with a fallback or else a refusal', async () => {
    const aborts = [];
    class Routes {
      cached = 'cached';
      async price(id, signal) {
        if (id !== 'slow') return `price of ${id}`;
        await once(signal, 'abort');
        return aborts.push(signal.reason.name);
      }
      lastPrice(error, id) {
        return `${this.cached} ${id}: ${error.name}`;
      }
      async stock() {}
    }
    const prices = Guarded('prices', { attributes: (id) => ({ id }), fallback: 'lastPrice' });
    decorate(Routes, 'price', [prices, Get('price/:id')], [Param('id'), GuardSignal()]);
    decorate(Routes, 'stock', [Get('stock'), Guarded('stock', { cost: () => 2 })]);
    const rules = [
      rate(1, { match: { resource: 'prices' }, by: ['id'] }),
      rate(3, { name: 'stock', match: { resource: 'stock' } }),
      { name: 'slow', kind: 'breaker', match: { resource: 'prices', id: 'slow' }, timeout: '10ms' },
    ];
    const { call, statuses } = await serve(rules, {}, Routes);
    const price = async (id) => (await call(`/api/price/${id}`)).body;
    expect([await price(1), await price(1), await price('slow')]).toEqual([
      'price of 1',
      'cached 1: RefusedError',
      'cached slow: TimeoutError',
    ]);
    expect(aborts).toEqual(['TimeoutError']);
    expect(await statuses('/api/stock', '/api/stock')).toEqual([200, 429]);
  });
});

it('names a fallback that is not a method, and an option that is not known', async () => {
  class Prices {
    async read() {}
  }
  expect(() => decorate(Prices, 'read', [Guarded('prices', { fallback: 'cached' })])).toThrow(
    '@Guarded on Prices.read: the fallback "cached" is not a method',
  );
  const imports = [SpillwayModule.forRoot({ spillway: { policy: {} }, mont: 'none' })];
  await expect(createNest('express', { imports, controllers: [] })).rejects.toThrow('"mount"');
});
