import { describe, expect, it } from 'vitest';
import { ok, startApp } from '../../../test/express-app';
import { expressVersions } from '../../../test/express-versions';
import { rate } from '../../../test/fake-server';

describe.each(expressVersions)('Express $version', ({ express }) => {
  it('follows a rewritten URL', async () => {
    const { app, guard, statuses } = await startApp(express, [
      rate(1, { match: { path: '/login' } }),
    ]);
    app.use((request, _response, next) => {
      request.url = request.url.replace('/old-', '/');
      next();
    });
    app.use(guard()).get('/login', ok);
    expect(await statuses('/login', '/old-login')).toEqual([200, 429]);
  });

  it('resolves the address only when a rule needs it', async () => {
    const { app, guard, statuses } = await startApp(express, [rate(1)]);
    app.set('trust proxy', () => expect.unreachable()).use(guard(), ok);
    expect(await statuses(['/', { headers: { 'x-forwarded-for': '192.0.2.1' } }])).toEqual([200]);
  });

  it('matches the whole path when mounted under a prefix', async () => {
    const { app, guard, statuses } = await startApp(express, [
      rate(1, { match: { path: ['/api/orders', '/api'] } }),
    ]);
    app.use('/api', guard(), ok);
    const paths = ['/api/orders', 'http://shop.test/API/orders', '/api', '/api/other'];
    expect(await statuses(...paths)).toEqual([200, 429, 429, 200]);
  });

  it('charges each of two Spillways', async () => {
    const { app, guard, statuses } = await startApp(express, [rate(9)]);
    const other = await startApp(express, [rate(1)]);
    app.use(guard(), other.guard(), ok);
    expect(await statuses('/', '/')).toEqual([200, 429]);
  });
});
