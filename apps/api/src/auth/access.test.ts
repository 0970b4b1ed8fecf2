import { HttpAdapterHost } from '@nestjs/core';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../test/databases';
import { servicePath } from '../../test/server';
import { Database } from '../database/database';

const api = useServer('embedded');

const PUBLIC = /^(POST \/api\/v1\/(session|session\/link|setup)|(GET|HEAD) \/(healthz|readyz))$/;
/** A check spends from a limit, so it is for every role but the one that only reads. */
const CHECKS = /\/(check|features|forward-auth|json)$/;
const ROLES = ['sdk', 'viewer', 'operator', 'admin'];

/** Worked out from the route alone, so that a wrong decorator is caught. */
function leastRole(route, role) {
  if (CHECKS.test(route)) return role === 'viewer' ? 'operator' : 'sdk';
  if (/\/session$/.test(route)) return 'sdk';
  if (/\/(users|tokens|webhooks|v1\/(backup|restore))/.test(route)) return 'admin';
  return /^(GET|HEAD) |\/(lookup|password|preview|explain|search)$/.test(route)
    ? 'viewer'
    : 'operator';
}

/** Every `METHOD /path` in the router's own listing, which is a tree of path fragments. */
function registeredRoutes() {
  const fastify = api.get(HttpAdapterHost).httpAdapter.getInstance();
  const fragments = [];
  return [
    ...fastify.printRoutes({ commonPrefix: false }).matchAll(/^(.*?)── (\S+)(?: \((.*)\))?$/gm),
  ].flatMap(([, indent, fragment, methods]) => {
    fragments.splice((indent.length - 1) / 4, Infinity, fragment);
    return methods?.split(', ').map((method) => `${method} ${fragments.join('')}`) ?? [];
  });
}

async function statusOf(route, token) {
  const [method, template] = route.split(' ');
  const path = template
    .replace(':environment', 'prod')
    .replace(':service', 'orders')
    .replace(/:\w+/g, '1');
  return (await api.call(method, path, { token })).status;
}

async function statuses(routes, token) {
  const found = {};
  for (const route of routes) found[route] = await statusOf(route, token);
  return found;
}

const all = (routes, status) => Object.fromEntries(routes.map((route) => [route, status]));
const tokenFor = async (role, scope = {}) =>
  (await api.createToken({ name: role, role, ...scope })).token;

let routes;
beforeAll(() => void (routes = registeredRoutes().filter((route) => !PUBLIC.test(route))));

test('the router and OpenAPI list the same routes', async () => {
  const { paths } = (await api.call('GET', '/api/docs')).body;
  const documented = Object.entries(paths).flatMap(([path, { parameters, ...methods }]) =>
    Object.keys(methods).map((verb) => `${verb.toUpperCase()} ${path.replace(/{(\w+)}/g, ':$1')}`),
  );
  const registered = registeredRoutes().filter((route) => !route.startsWith('HEAD'));
  expect(registered.length).toBeGreaterThan(25);
  expect(documented.toSorted()).toEqual(registered.toSorted());
  const { schema } = paths['/api/v1/tokens'].post.requestBody.content['application/json'];
  expect(schema.required).toEqual(['name', 'role']);
});

test('every route refuses a missing, unknown or revoked credential', async () => {
  const { id, token } = await api.createToken({ name: 'gone', role: 'admin' });
  expect(await statusOf('GET /api/v1/session', token)).toBe(200);
  await api.call('DELETE', `/api/v1/tokens/${id}`);
  for (const credential of [null, 'unknown', token]) {
    expect(await statuses(routes, credential)).toEqual(all(routes, 401));
  }
});

test.each(ROLES)('the %s role reaches its routes and no others', async (role) => {
  const token = await tokenFor(role);
  const above = routes.filter(
    (route) => ROLES.indexOf(leastRole(route, role)) > ROLES.indexOf(role),
  );
  expect(await statuses(above, token)).toEqual(all(above, 403));
  const within = Object.entries(
    await statuses(
      routes.filter((r) => !above.includes(r)),
      token,
    ),
  );
  expect(within.filter(([, status]) => [401, 403].includes(status) || status >= 500)).toEqual([]);
});

test.each([
  [{ environment: 'staging' }, /:environment|\/users|\/webhooks/],
  [{ environment: 'staging', service: 'orders' }, /:environment|\/users|\/webhooks/],
  [{ environment: 'prod', service: 'billing' }, /:service|\/users|\/webhooks/],
  [{ service: 'billing' }, /:service|\/users|\/webhooks/],
])('an admin limited to %o is refused elsewhere', async (scope, refused) => {
  const outside = routes.filter((route) => refused.test(route));
  expect(await statuses(outside, await tokenFor('admin', scope))).toEqual(all(outside, 403));
});

test('an admin with a scope can make, see and revoke only tokens within it', async () => {
  const scope = { environment: 'qa', service: 'cart' };
  const token = await tokenFor('admin', scope);
  const mint = (reach) =>
    api.call('POST', '/api/v1/tokens', { token, body: { name: 'new', role: 'sdk', ...reach } });
  for (const wider of [
    {},
    { environment: 'qa' },
    { service: 'cart' },
    { ...scope, service: 'x' },
  ]) {
    expect((await mint(wider)).status).toBe(403);
  }
  expect((await mint(scope)).status).toBe(201);
  const other = await api.createToken({ name: 'wide', role: 'sdk', environment: 'qa' });
  expect((await api.call('GET', '/api/v1/tokens', { token })).body).toMatchObject([scope, scope]);
  expect((await api.call('DELETE', `/api/v1/tokens/${other.id}`, { token })).status).toBe(404);
});

test('the audit log shows each reader only what they may see', async () => {
  for (const service of ['one', 'two']) {
    await api.call('PUT', `${servicePath(service, 'audited')}/policy`, { body: {} });
  }
  const seen = async (token, query = '') =>
    (await api.call('GET', `/api/v1/audit${query}`, { token })).body.items.map((e) => e.service);
  const scoped = await tokenFor('admin', { environment: 'audited', service: 'one' });
  expect(await seen(scoped)).toEqual(['one']);
  expect(await seen(scoped, '?service=two')).toEqual([]);
  expect(await seen(await tokenFor('operator'))).toEqual(['two', 'one']);
  expect(await seen(api.adminToken)).toContain(null);
});

test('a token is stored only as a hash, and its use is recorded', async () => {
  const { id, token } = await api.createToken({ name: 'used', role: 'viewer' });
  const database = api.get(Database);
  const stored = [await database.token.findMany(), await database.auditEntry.findMany()];
  expect(JSON.stringify(stored)).not.toContain(token.slice(4));
  const listed = async () =>
    (await api.call('GET', '/api/v1/tokens')).body.find((entry) => entry.id === id);
  expect(await listed()).toMatchObject({ lastUsedAtMs: null });
  expect(await listed()).not.toHaveProperty('hash');
  await statusOf('GET /api/v1/session', token);
  await expect.poll(async () => (await listed()).lastUsedAtMs).not.toBeNull();
});
