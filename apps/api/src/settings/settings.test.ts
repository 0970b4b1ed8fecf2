import { expect, test } from 'vitest';
import { Settings } from './settings';

test('with nothing set, the server is embedded, on loopback, and trusts nobody', () => {
  expect(new Settings({ env: { DATABASE_URL: '', SPILLWAY_ADMIN_TOKEN: ' ' } })).toMatchObject({
    host: '127.0.0.1',
    port: 7480,
    databaseUrl: undefined,
    adminToken: undefined,
    trustedProxies: [],
  });
});

test('options win over variables, which are read as people write them', () => {
  const env = {
    SPILLWAY_PORT: '9000',
    SPILLWAY_PUBLIC_URL: 'HTTPS://Spillway.example:443/\r',
    SPILLWAY_TRUSTED_PROXIES: '10.0.0.0/8, ::1',
    SPILLWAY_LOG_LEVEL: 'WARN',
  };
  expect(new Settings({ env, port: 0 })).toMatchObject({
    port: 0,
    publicUrl: 'https://spillway.example',
    trustedProxies: ['10.0.0.0/8', '::1'],
    logLevel: 'warn',
  });
});

test.each([
  ['SPILLWAY_ADMIN_TOKEN', 'hunter2', '32 characters'],
  ['SPILLWAY_PORT', 'eighty', 'a port'],
  ['SPILLWAY_PUBLIC_URL', 'spillway.example', 'https://'],
  ['SPILLWAY_PUBLIC_URL', 'https://example.com/spillway', 'no path'],
  ['SPILLWAY_TRUSTED_PROXIES', 'true', 'CIDR'],
  ['SPILLWAY_TRUSTED_PROXIES', '2', 'CIDR'],
  ['DATABASE_URL', 'mysql://user:hunter2@host', 'postgres://'],
])('%s=%s is refused by name', (variable, value, hint) => {
  const read = () => new Settings({ env: { [variable]: value } });
  expect(read).toThrow(new RegExp(`^${variable} .*${hint}`));
  expect(read).not.toThrow('hunter2');
});
