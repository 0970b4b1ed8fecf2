import { expect, test } from 'vitest';
import { formatFinding } from '../result';
import { importList } from './import-list';

const LIST = `rate_limit:
  rules:
    - path: /orders/{id}
      method: POST
      limit: 100
      burst: 200
      unit: second
    - { path: /search, limit: 30, unit: minute }
`;
const read = (text) => importList([{ name: 'list.yaml', text }]);

test('each item becomes a token bucket on each instance', () => {
  const bucket = { kind: 'rate', scope: 'instance' };
  expect(read(LIST)).toEqual({
    untranslated: [],
    policy: {
      version: 1,
      rules: [
        {
          ...bucket,
          name: 'post-orders-id',
          match: { method: 'POST', path: '/orders/:id' },
          limit: 100,
          per: '1s',
          burst: 200,
        },
        { ...bucket, name: 'search', match: { path: '/search' }, limit: 30, per: '1m' },
      ],
    },
  });
});

test('a BOM, CRLF, other letter case, plurals and quoted numbers read the same', () => {
  const untidy = `\uFEFF\n${LIST}`
    .replace('POST', 'post')
    .replace('second', 'SEC')
    .replace('minute', 'Minutes')
    .replace('100', '"100"');
  expect(read(untidy.replaceAll('\n', '\r\n'))).toEqual(read(LIST));
});

test('an unknown field is named, and an unknown unit is refused', () => {
  expect(read(LIST.replace('burst', 'key')).untranslated.map(formatFinding)).toEqual([
    'list.yaml: line 6: rate_limit.rules[0].key: is left out: the importer does not know this field',
  ]);
  for (const unit of ['ms', 'month', '']) {
    expect(() => read(LIST.replace('second', unit))).toThrow('line 7: rate_limit.rules[0].unit');
  }
});

test.each([
  ['/a/{order-id}/<line>', '/a/:order-id/:line', 0],
  ['/files/{name}.json', '/files/*.json', 0],
  ['/img/*.png', '/img/*.png', 0],
  ...['**', '.*', '{*rest}', '{rest...}', '{rest:.*}', '<path:rest>'].map((rest) => [
    `/a/${rest}`,
    '/a/*',
    0,
  ]),
  ['/a/{id:[0-9]{3}}', '/a/:id', 1],
  ['/a/<int:id>', '/a/:id', 1],
  ['/a/:id([0-9]+)', '/a/:id', 1],
  ['/v{major}', '/v*', 1],
  ['/a/**/b', '/a/**/b', 1],
  ['/a/[0-9]+', '/a/[0-9]+', 1],
  ['/static/*file', '/static/*file', 1],
])("another router's %s becomes %s, with %i findings", (path, template, findings) => {
  const { policy, untranslated } = read(LIST.replace('/orders/{id}', JSON.stringify(path)));
  expect([policy.rules[0].match.path, untranslated.length]).toEqual([template, findings]);
});
