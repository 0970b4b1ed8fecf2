import { expect, it } from 'vitest';
import { parseRedisUrl } from './url';

it.each([
  ['redis://localhost', 'single', [{ host: 'localhost', port: 6379 }], { db: 0, tls: undefined }],
  [
    ' REDISS://me:p%40ss@[::1]:7000/2\r\n',
    'single',
    [{ host: '::1', port: 7000 }],
    { username: 'me', password: 'p@ss', db: 2, tls: {} },
  ],
  [
    'redis+sentinel://:secret@a,b:1/main/3?sentinelPassword=other',
    'sentinel',
    [
      { host: 'a', port: 26379 },
      { host: 'b', port: 1 },
    ],
    { name: 'main', db: 3, password: 'secret', sentinelPassword: 'other' },
  ],
  ['rediss+cluster://a:1,b:2', 'cluster', [{ port: 1 }, { port: 2 }], { tls: {} }],
])('reads %s', (url, topology, nodes, options) => {
  expect(parseRedisUrl(url)).toMatchObject({ topology, nodes, options });
});

it.each([
  ['localhost:6379', 'must look like'],
  ['redis://:secret@a:port', 'must look like'],
  ['redis://:secret@a,b', 'several hosts'],
  ['redis+sentinel://:secret@a', 'name of the master'],
  ['redis://:secret@a/zero', 'must be a number'],
  ['redis://:secret%@a', '%25'],
])('refuses %s without quoting it', (url, cause) => {
  expect(() => parseRedisUrl(url)).toThrow(cause);
  expect(() => parseRedisUrl(url)).not.toThrow('secret');
});
