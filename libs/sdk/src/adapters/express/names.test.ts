import { describe, expect, it } from 'vitest';
import { ok, startApp } from '../../../test/express-app';
import { expressVersions } from '../../../test/express-versions';
import { rate } from '../../../test/fake-server';

describe.each(expressVersions)('resource names on Express $version', ({ express, version }) => {
  async function serve(rules = []) {
    const served = await startApp(express, rules);
    /** The name of the last request. */
    const nameAfter = async (...requests) => {
      await served.statuses(...requests);
      return served.resources.at(-1);
    };
    return { ...served, nameAfter };
  }

  it('are learned from finished requests, and HEAD goes by GET', async () => {
    const { app, guard, statuses, resources } = await serve();
    app.use(guard()).get('/orders/:id', ok);
    await statuses(
      '/orders/1',
      '/ORDERS/2/',
      ['/orders/3', { method: 'HEAD' }],
      ['/orders/4', { method: 'PUT' }],
    );
    expect(resources).toEqual([
      'GET (unmatched)',
      'GET /orders/:id',
      'GET /orders/:id',
      'PUT (unmatched)',
    ]);
  });

  it('come from the policy at once, and give way to a more specific route', async () => {
    const { app, guard, nameAfter, spillway } = await serve([
      rate(99, { match: { path: '/api/*' } }),
    ]);
    app.use(guard()).get('/api/orders/new', ok).get('/api/orders/:id', ok);
    expect(await nameAfter('/api/orders/1')).toBe('GET /api/*');
    expect(await nameAfter(...Array(12).fill('/api/orders/2'))).toBe('GET /api/orders/:id');
    expect(await nameAfter('/api/orders/new', '/api/orders/new')).toBe('GET /api/orders/new');
    spillway.update({ rules: [rate(99, { match: { resource: 'GET /later/:id' } })] });
    expect(await nameAfter('/later/1')).toBe('GET /later/:id');
    expect(await nameAfter('/api/orders/3')).toBe('GET /api/orders/:id');
  });

  it('are known before admission on a route', async () => {
    const { app, guard, nameAfter } = await serve();
    app.use('/shops/:shop', express.Router().get('/orders/:id', guard(), ok));
    expect(await nameAfter('/shops/a/orders/1')).toBe('GET /shops/:shop/orders/:id');
  });

  it.each([
    ['/shops/:shop', '/SHOPS/a%20b', '/shops/c', '/shops/:shop'],
    ['/orgs/:org/teams/:team', '/orgs/1/teams/1', '/orgs/2/teams/3', '/orgs/:org/teams/:team'],
    ['/v1/users/:id', '/v1/users/1', '/v1/users/2', '/v1/users/:id'],
    ['/v:version', '/v1', '/v2', '/:version'],
  ])('hold no value of the mount path %s', async (mount, first, second, template) => {
    const { app, guard, nameAfter } = await serve();
    const inner = express.Router().get('/:id', () => JSON.parse('{'));
    app.use(guard()).use(mount, express.Router().use('/orders', inner));
    expect(await nameAfter(`${first}/orders/7`, `${second}/orders/8`)).toBe(
      `GET ${template}/orders/:id`,
    );
  });

  it('are not learned from a value that could be either of two segments', async () => {
    const { app, guard, nameAfter } = await serve();
    app.use(guard()).use('/users/:id/posts', express.Router().get('/', ok));
    const confusing = Array(12).fill('/users/posts/posts');
    expect(await nameAfter(...confusing)).toBe('GET (unmatched)');
    expect(await nameAfter('/users/1/posts', '/users/2/posts')).toBe('GET /users/:id/posts');
  });

  it('cover a sub-app, and one router mounted many times', async () => {
    const { app, guard, nameAfter } = await serve();
    const router = express.Router().get('/items/:id', ok);
    app.use(guard()).use('/admin/:team', express().use(router));
    expect(await nameAfter('/admin/a/items/1', '/admin/b/items/2')).toBe(
      'GET /admin/:team/items/:id',
    );
    for (let v = 0; v < 12; v++) {
      app.use(`/v${v}`, router);
      expect(await nameAfter(`/v${v}/items/1`, `/v${v}/items/2`)).toBe(`GET /v${v}/items/:id`);
    }
  });

  it.each([
    ['/', '/', 'GET /'],
    [['/a/:id', '/b/:id'], '/b/1', 'GET /b/:id'],
    [version === 4 ? '/files/*' : '/files/*rest', '/files/a/b', 'GET /files/*'],
    [version === 4 ? '/list/:page?' : '/list{/:page}', '/list', 'GET /list'],
    [version === 4 ? '/list/:page?' : '/list{/:page}', '/list/2', 'GET /list/:page'],
    ['/img/:name.:ext', '/img/a.png', 'GET /img/:name'],
    [/^\/r\d+$/, '/r1', 'GET (unmatched)'],
  ])('read the pattern %s', async (pattern, path, name) => {
    const { app, guard, nameAfter } = await serve();
    app.use(guard()).get(pattern, ok);
    expect(await nameAfter(path, path)).toBe(name);
  });

  it('stay few under a scan of mostly missing paths, and rules still apply', async () => {
    const { app, guard, statuses, resources } = await serve([rate(150)]);
    app.use(guard()).get('/user/:id', (_request, response) => response.sendStatus(404));
    const paths = Array.from({ length: 160 }, (_, i) => (i % 2 ? `/user/${i}` : `/scan-${i}/%zz`));
    expect((await statuses(...paths)).filter((status) => status === 404)).toHaveLength(150);
    expect(new Set(resources)).toEqual(new Set(['GET (unmatched)', 'GET /user/:id']));
  });
});
