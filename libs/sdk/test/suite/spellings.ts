import { expect, it } from 'vitest';
import { rate } from '../fake-server';
import type { Stack } from '../stacks';
import { serveOn } from './app';

const SPELLINGS = {
  '/login': [
    ...['/LOGIN', '/login/', '/login?x=1', '/login#x', '/login\\#x', '/%6cogin', '/%256cogin'],
    ...['/login;x=1', '/login/;x', '//login', '/login//', '/./login', '/x/../login', '*login'],
    ...['/x/%2e%2e/login', '/x%2fy/../login', '/x\\..\\login', '//shop.test/login'],
    ...['/\\shop.test/login', 'http://shop.test/login', 'HTTP://shop.test:80/LOGIN/?x'],
  ],
  '/api/login': ['/api//login', '/api//../login', '/api\\login', '/api%2flogin', '/api;x/login'],
  '/orders/:id': [
    '/orders/',
    '/orders//',
    '/orders/;x',
    '/orders/a%2fb',
    '/orders/..',
    '/orders/%zz',
    '/orders/a%3fb',
    '/orders/a\\b',
  ],
  '/users/:id/posts': [
    '/users//posts',
    '/users/a;b/posts',
    '/users/%23/posts',
    '/users/./posts',
    '/users//posts/',
  ],
};

export function testSpellings(stack: Stack) {
  it("counts whatever reaches a handler under that handler's rule", async () => {
    const { call, reached, spillway } = await serveOn(stack)([]);
    const requests = [...Object.keys(SPELLINGS), ...Object.values(SPELLINGS).flat()]
      .map((target) => [target, { method: 'GET' }])
      .concat([['/login', { method: 'HEAD' }]]);
    const served = [];
    for (const request of requests) {
      await call(...request);
      const route = reached.pop()?.route;
      if (route) served.push([route, request]);
    }
    expect(served.length).toBeGreaterThan(10);
    const uncounted = [];
    for (const [route, request] of served) {
      spillway.update({ rules: [rate(0, { match: { resource: `GET ${route}` } })] });
      if ((await call(...request)).status !== 429) uncounted.push([route, request]);
    }
    expect(uncounted).toEqual([]);
  });

  it("leaves another handler's requests alone", async () => {
    const rules = [rate(0, { match: { path: ['/login', '/orders/7', '/:page/x'] } })];
    const { statuses } = await serveOn(stack)(rules);
    const targets = ['/', '/?/login', '/api/login', '/orders/8', '/orders/%37', '/missing'];
    expect(await statuses(...targets)).toEqual([200, 200, 200, 200, 429, 404]);
  });
}
