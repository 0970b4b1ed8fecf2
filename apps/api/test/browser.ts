import type { CallOptions, TestServer } from './server';

export const PASSWORD = 'correct horse battery';

export const cookieOf = ({ headers }: { headers: Headers }) =>
  headers.get('set-cookie')!.split(';')[0]!;

export const withCookie = (cookie: string, headers = {}): CallOptions => ({
  token: null,
  headers: { cookie, ...headers },
});

export const signIn = (api: TestServer, username: string, password = PASSWORD, headers = {}) =>
  api.call('POST', '/api/v1/session', { token: null, body: { username, password }, headers });

export async function createUser(api: TestServer, username: string, role: string) {
  const body = { username, role, password: PASSWORD };
  return `/api/v1/users/${(await api.call('POST', '/api/v1/users', { body })).body.id}`;
}
