import { startPostgres, startRedis } from '@spillway/testbed';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { cookieOf, createUser, PASSWORD, signIn, withCookie } from '../../test/browser';
import { useServer } from '../../test/databases';
import { startTestServer } from '../../test/server';
import { Authenticator } from '../auth/authenticator';
import { Database } from '../database/database';
import { PasswordThrottle } from './password-throttle';

const codeOf = (link) => new URL(link).hash.replace('#code=', '');
const whoIs = (api, cookie, headers?) =>
  api.call('GET', '/api/v1/session', withCookie(cookie, headers));
const statusesOf = async (calls) => (await Promise.all(calls)).map(({ status }) => status).sort();

describe('a first start', () => {
  const api = useServer('embedded', { adminToken: '' });
  const setUp = (code, username) =>
    api.call('POST', '/api/v1/setup', { body: { code, username, password: PASSWORD } });
  const useLink = (code) => api.call('POST', '/api/v1/session/link', { body: { code } });

  test('gives a link that creates one admin, once', async () => {
    expect(api.setupLink).toMatch(`${api.url}/setup#code=`);
    const code = codeOf(api.setupLink);
    expect(await statusesOf([setUp('guess', 'first'), useLink(code)])).toEqual([401, 401]);
    expect(await statusesOf([setUp(code, 'first'), setUp(code, 'first')])).toEqual([200, 401]);
    const answer = await signIn(api, ' First ');
    expect(answer.body).toEqual({ name: 'first', role: 'admin', environment: null, service: null });
    expect(answer.headers.get('set-cookie')).toMatch(/Path=\/api; HttpOnly; SameSite=Strict$/);
    const stored = JSON.stringify(
      await api.get(Database).user.findMany({ include: { sessions: true } }),
    );
    expect(stored).not.toContain(PASSWORD);
    expect(stored).not.toContain(cookieOf(answer).split('=')[1]);
  });

  test('a sign-in link works once, and signing out ends the session', async () => {
    const code = codeOf(await api.createSignInLink());
    const cookie = cookieOf(await useLink(code));
    expect((await whoIs(api, cookie)).body.role).toBe('admin');
    expect((await useLink(code)).status).toBe(401);
    await api.call('DELETE', '/api/v1/session', withCookie(cookie));
    expect((await whoIs(api, cookie)).status).toBe(401);
  });

  test('a link and a session expire', async () => {
    const cookie = cookieOf(await useLink(codeOf(await api.createSignInLink())));
    const code = codeOf(await api.createSignInLink());
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 8 * 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await statusesOf([whoIs(api, cookie), useLink(code)])).toEqual([401, 401]);
  });
});

describe('two replicas behind a proxy', () => {
  const PUBLIC_URL = 'https://spillway.example';
  let postgres, redis, a, b;
  beforeAll(async () => {
    [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
    const shared = { databaseUrl: postgres.url, redisUrl: redis.url };
    const env = { SPILLWAY_PUBLIC_URL: PUBLIC_URL, SPILLWAY_TRUSTED_PROXIES: '127.0.0.1' };
    // Started together, so that both also migrate the empty database at once.
    [a, b] = await Promise.all([
      startTestServer({ ...shared, env, intervalsMs: { credentialCheck: 50 } }),
      startTestServer({ ...shared, intervalsMs: { credentialCheck: 50 } }),
    ]);
  });
  afterAll(async () => {
    await Promise.all([a.close(), b.close()]);
    await Promise.all([postgres.close(), redis.close()]);
  });

  async function watchRevocation(api, headers) {
    const revoked = vi.fn();
    const authenticator = api.get(Authenticator);
    authenticator.onRevoked(await authenticator.authenticate({ method: 'GET', headers }), revoked);
    return revoked;
  }

  test('never lose the last admin, even to two changes at once', async () => {
    const [one, two] = [await createUser(a, 'one', 'admin'), await createUser(b, 'two', 'admin')];
    const demote = b.call('PATCH', two, { body: { role: 'viewer' } });
    expect(await statusesOf([a.call('DELETE', one), demote])).toContain(409);
    const users = (await a.call('GET', '/api/v1/users')).body;
    expect(users.filter(({ role }) => role === 'admin')).toHaveLength(1);
    const again = { username: 'TWO', role: 'viewer', password: PASSWORD };
    expect((await a.call('POST', '/api/v1/users', { body: again })).status).toBe(409);
  });

  test('take a cookie only from their own origin', async () => {
    await createUser(a, 'origin', 'viewer');
    const answer = await signIn(a, 'origin', PASSWORD, { origin: PUBLIC_URL });
    expect(answer.headers.get('set-cookie')).toContain('Secure');
    for (const [api, headers, status] of [
      [a, { origin: PUBLIC_URL }, 200],
      [b, { origin: b.url }, 200],
      [b, { origin: PUBLIC_URL, 'sec-fetch-site': 'same-origin' }, 200],
      [a, { origin: 'http://spillway.example' }, 403],
      [a, { origin: `${PUBLIC_URL}.other.example` }, 403],
      [b, { origin: a.url }, 403],
      [b, { origin: 'null' }, 403],
      [b, { 'sec-fetch-site': 'same-site' }, 403],
    ]) {
      const found = await whoIs(api, cookieOf(answer), headers);
      expect([headers, found.status]).toEqual([headers, status]);
    }
    expect((await signIn(b, 'origin', PASSWORD, { origin: a.url })).status).toBe(403);
  });

  test('share the count of wrong passwords, which only a trusted proxy can split', async () => {
    await createUser(a, 'guessed', 'viewer');
    const guesses = Array.from({ length: 8 }, (_, index) =>
      index % 2
        ? signIn(a, 'guessed', 'wrong')
        : signIn(b, 'guessed', 'wrong', { 'x-forwarded-for': `192.0.2.${index}` }),
    );
    expect(await statusesOf(guesses)).toEqual([401, 401, 401, 401, 401, 429, 429, 429]);
    const locked = await signIn(b, 'guessed');
    expect(locked.status).toBe(429);
    expect(Number(locked.headers.get('retry-after'))).toBeGreaterThan(0);
    const elsewhere = await signIn(a, 'guessed', PASSWORD, { 'x-forwarded-for': '192.0.2.9' });
    expect(elsewhere.status).toBe(200);
  });

  test.each([
    ['ports', (n) => ['user', `192.0.2.4:${5000 + n}`], 5],
    ['spellings', (n) => ['user', ['198.51.100.4', '::ffff:c633:6404'][n % 2]], 5],
    ['one IPv6 /56', (n) => ['user', `[2001:db8:0:${n}::1]:443`], 5],
    ['many names', (n) => [`user${n}`, '203.0.113.1'], 50],
    ['many clients', (n) => ['popular', `10.0.0.${n}`], 100],
  ])('count guesses over %s together, until the window ends', async (_name, guess, limit) => {
    const attempt = (n, right) => a.get(PasswordThrottle).attempt(...guess(n), async () => right);
    expect(await attempt(0, true)).toBe(true);
    await Promise.all(Array.from({ length: limit }, (_, n) => attempt(n, false)));
    await expect(attempt(limit, true)).rejects.toThrow('Too many');
    await a.get(Database).passwordAttempt.updateMany({ data: { resetsAt: new Date(0) } });
    expect(await attempt(limit, true)).toBe(true);
  });

  test('both drop a token that either revokes, and tell its sockets once', async () => {
    const { id, token } = await a.createToken({ name: 'sdk', role: 'sdk' });
    const headers = { authorization: `Bearer ${token}` };
    const [onA, onB] = [await watchRevocation(a, headers), await watchRevocation(b, headers)];
    await a.call('DELETE', `/api/v1/tokens/${id}`);
    expect(onA).toHaveBeenCalledOnce();
    await expect.poll(() => onB.mock.calls.length).toBe(1);
    expect((await b.call('GET', '/api/v1/session', { token })).status).toBe(401);
  });

  test("both follow a user's new role, new password and deletion", async () => {
    const user = await createUser(a, 'moved', 'operator');
    const [own, other] = [cookieOf(await signIn(a, 'moved')), cookieOf(await signIn(b, 'moved'))];
    const revoked = await watchRevocation(b, { cookie: own });
    await a.call('PATCH', user, { body: { role: 'viewer' } });
    await expect.poll(() => revoked.mock.calls.length).toBe(1);
    expect((await whoIs(b, own)).body.role).toBe('viewer');

    const change = (currentPassword) =>
      a.call('PUT', '/api/v1/session/password', {
        ...withCookie(own),
        body: { currentPassword, password: 'another long password' },
      });
    expect((await change('wrong')).body.errors[0].field).toBe('currentPassword');
    expect((await change(PASSWORD)).status).toBe(204);
    expect(await statusesOf([whoIs(a, other), signIn(a, 'moved')])).toEqual([401, 401]);
    expect((await whoIs(a, own)).status).toBe(200);

    await a.call('DELETE', user);
    await expect.poll(async () => (await whoIs(b, own)).status).toBe(401);
  });
});
