import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { rig } from '../../test/rig';
import { compileMatch } from './compile-match';
import { PathIndex } from './path-index';
import { Request } from './request';

const matches = (match, attributes, resource = 'api', options = {}) =>
  !rig([{ kind: 'access', action: 'deny', match }], options).check(attributes, resource).allowed;

describe('paths', () => {
  it.each(['/LOGIN', '/login/', '/login?x=1', '/%6cogin', '//login', 'http://shop.test/login#x'])(
    '%s is /login',
    (path) => expect(matches({ path: '/login' }, { path })).toBe(true),
  );

  it.each([
    ['/orders/:id', '/orders/7', true],
    ['/orders/:id', '/orders/a%2Fb', true],
    ['/orders/:id', '/orders/%zz', true],
    ['/orders/:id', '/orders/7\\x', true],
    ['/orders/:id', '/orders/..', true],
    ['/private/*', '/x/../private/a', true],
    ['/private/*', '/%2e/private/a', true],
    ['/private/*', '/private%2Fa', true],
    ['/private/*', '/private\\a', true],
    ['/private/*', '/.well-known/private', false],
    ['/orders/:id', '/orders/7/items', false],
    ['/orders/:id', '/orders', false],
    ['/api/*', '/api/a/b', true],
    ['/api/*', '/api/', true],
    ['/api/*', '/apiary', false],
    ['/api*', '/apiary/x', true],
    ['/*/list', '/a/list', true],
    ['/files/*.png', '/files/a.PNG', true],
    ['/files/*.png', '/files/a.jpg', false],
    ['/café', '/caf%C3%A9', true],
    ['/', '/', true],
    ['/', '/a', false],
    ['/*', '/', true],
  ])('%s against %s', (template, path, expected) => {
    expect(matches({ path: template }, { path })).toBe(expected);
  });

  it('spares a path only if both of its meanings are spared, and charges it once', () => {
    const open = { path: '/public/*' };
    for (const rule of [
      { action: 'deny', except: open },
      { action: 'allow', only: open },
    ]) {
      const { check } = rig([{ kind: 'access', ...rule }]);
      const paths = ['/public/./a', '/public/../admin', '/admin/../public/a'];
      expect(paths.map((path) => check({ path }).allowed)).toEqual([true, false, false]);
    }
    expect(rig([{ limit: 2, per: '1h', match: open }]).passes(5, { path: '/public/./a' })).toBe(2);
  });

  it('finds the most specific template', () => {
    const index = new PathIndex<string>();
    for (const template of ['/*', '/a/:id', '/a/new', '/a/*']) index.add(template, template);
    expect(['/a/new', '/a/7', '/a/7/x', '/b'].map((path) => index.best(path))).toEqual([
      '/a/new',
      '/a/:id',
      '/a/*',
      '/*',
    ]);
  });

  it('matches an HTTP resource by method and path, whatever the route is called', () => {
    const match = { resource: 'GET /orders/:id' };
    expect(matches(match, { method: 'HEAD', path: '/orders/7' }, 'GET (unmatched)')).toBe(true);
    expect(matches(match, { method: 'POST', path: '/orders/7' }, 'GET /orders/:id')).toBe(false);
    expect(matches(match, undefined, 'GET /orders/:id')).toBe(true);
  });
});

describe('values', () => {
  it.each([
    [{ tier: '*' }, {}, false],
    [{ tier: '*' }, { tier: '' }, true],
    [{ tier: 'vip*' }, { tier: 'vip2' }, true],
    [{ tier: 'a*b*a' }, { tier: 'aba' }, true],
    [{ tier: 'ab*ba' }, { tier: 'aba' }, false],
    [{ tier: ['a', 'b'], zone: 'x' }, { tier: 'b' }, false],
    [{ user: 7 }, { user: 7 }, true],
    [{ user: 'bad' }, { user: ['bad'] }, true],
    [{ user: 'id-7' }, { user: { toString: () => 'id-7' } }, true],
    [{ user: '*' }, { user: {} }, false],
    [{ constructor: '*' }, {}, false],
    [{ method: 'post' }, { method: 'POST' }, true],
    [{ 'header.X-Plan': 'free' }, { 'header.x-plan': 'free' }, true],
    [{ ip: '192.0.2.0/24' }, { ip: '::ffff:c000:204' }, true],
    [{ ip: '192.0.2.0/24' }, { ip: '192.0.2.4:5001' }, true],
    [{ ip: '192.0.2.0/24' }, { ip: '192.0.3.4' }, false],
    [{ ip: '::ffff:192.0.2.0/120' }, { ip: '192.0.2.4' }, true],
    [{ ip: '2001:db8::/32' }, { ip: '[2001:DB8::1]:443' }, true],
    [{ ip: '2001:db8::1' }, { ip: '2001:db8::2' }, false],
    [{ ip: '0.0.0.0/0' }, { ip: '2001:db8::2' }, false],
    [{ ip: '::/0' }, { ip: '192.0.2.4' }, false],
    [{ ip: '192.0.2.0/24' }, { ip: 'unknown' }, false],
  ])('%j against %j', (match, attributes, expected) => {
    expect(matches(match, attributes)).toBe(expected);
  });

  it("reads the instance's labels", () => {
    expect(matches({ zone: 'a' }, {}, 'api', { labels: { zone: 'a' } })).toBe(true);
  });

  it('asks a source only for what a rule needs', () => {
    const asked: string[] = [];
    const { enter } = rig([{ limit: 5, per: '1s', by: ['header.x-user'] }]);
    enter(undefined, 'api', { source: { attribute: (name) => (asked.push(name), 'a') } });
    expect(asked).toEqual(['header.x-user']);
  });
});

it('finds through its indexes exactly the rules that a plain scan finds', () => {
  const some = (...values) =>
    fc.uniqueArray(fc.constantFrom(...values), { minLength: 1, maxLength: 2 });
  const match = fc.record(
    {
      resource: some('a', 'b', 'a*', 'GET /x/:id', 'POST /x/1'),
      path: some('/x/:id', '/x/*', '/x/1', '/y', '*'),
      method: some('GET', 'POST'),
      tier: some('vip', 'free', 'v*'),
      zone: some('east'),
    },
    { requiredKeys: [] },
  );
  const attributes = fc.record(
    {
      path: fc.constantFrom('/x/1', '/X/2/', '/y'),
      method: fc.constantFrom('HEAD', 'POST'),
      tier: fc.constantFrom('vip', 'free', 'other'),
    },
    { requiredKeys: [] },
  );
  const resource = fc.constantFrom('a', 'ab', 'GET /x/1');
  const labels = fc.constantFrom({}, { zone: 'east' });
  const inputs = [fc.array(match, { maxLength: 5 }), resource, attributes, labels] as const;
  const property = fc.property(...inputs, (all, resource, attributes, labels) => {
    const { engine, check } = rig(
      all.map((match) => ({ match, limit: 9, per: '1s' })),
      { labels },
    );
    check(attributes, resource);
    const request = new Request(resource, 'inbound', attributes, undefined, {
      labels,
      ipv6Prefix: 56,
    });
    const expected = all.flatMap((match, i) =>
      compileMatch(match)(request) ? [[`r${i}`, 1]] : [],
    );
    expect(engine.drain().rules.map(({ rule, passed }) => [rule, passed])).toEqual(expected);
  });
  fc.assert(property, { seed: 11, numRuns: 1_500 });
});
