import { describe, expect, it } from 'vitest';
import { diffPolicies } from './diff';
import { parsePolicy, toYaml } from './text';

const CLEAN = `version: 1
service: orders
rules:
  - name: create
    kind: rate
    match: { method: POST, path: /orders }
    limit: 100
    per: 1s
    scope: cluster
`;

function issuesOf(text, options?) {
  try {
    parsePolicy(text, options);
  } catch (error) {
    return error.issues.map(({ line, field, message }) => `${line} ${field} ${message}`).join('\n');
  }
  throw new Error('The policy was accepted');
}

describe('a file as people save it', () => {
  it.each([
    ['a BOM', `\uFEFF${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['blank lines', `\n${CLEAN.replaceAll('\n', '\n\n')}`],
    ['other letter case', CLEAN.replace('POST', 'post').replace('1s', '1 S')],
    ['JSON', JSON.stringify(parsePolicy(CLEAN), null, '\t')],
    ['compact JSON', JSON.stringify(parsePolicy(CLEAN))],
    ['its own export', toYaml(parsePolicy(CLEAN))],
  ])('reads the same with %s', (_name, text) =>
    expect(parsePolicy(text)).toEqual(parsePolicy(CLEAN)),
  );

  it('keeps match values as they were written', () => {
    const text = CLEAN.replace(
      'method: POST, path: /orders',
      'version: 1.10, user: [007, 12345678901234567890]',
    );
    expect(parsePolicy(text).rules![0].match).toEqual({
      version: '1.10',
      user: ['007', '12345678901234567890'],
    });
  });
});

describe('a fault is named with its field and line', () => {
  it.each([
    ['limit: 100', 'limit: 100\n    brust: 5', /^8 rules\[0\].brust .*did you mean "burst"/],
    ['per: 1s', 'per: 60', /^8 rules\[0\].per a bare number is ambiguous/],
    ['per: 1s', 'per: 1ms', /^8 rules\[0\].per must be from 10ms to 366d/],
    ['per: 1s', 'per:', /^8 rules\[0\].per is empty/],
    ['    per: 1s\n', '', /^4 rules\[0\].per is required/],
    ['limit: 100', 'limit: -1', /^7 rules\[0\].limit /],
    ['limit: 100', 'limit: auto', /^7 rules\[0\].limit must be a number: "auto" is for/],
    ['limit: 100', 'limit: 100\n    limit: 5', /^8 {2}"limit" is given twice/],
    ['kind: rate', 'kind: rat', /^5 rules\[0\].kind must be one of rate, concurrency/],
    ['path: /orders', 'path: orders', /^6 rules\[0\].match.path .*must start with/],
    ['path: /orders', 'ip: [10.0.0.0/8, 10.1]', /^6 rules\[0\].match.ip\[1\] "10.1" is not/],
    ['path: /orders', '__proto__: x', /^6 .*__proto__/],
    ['per: 1s', 'per: 1s\n    except: [{ ip: nope }]', /^9 rules\[0\].except\[0\].ip "nope"/],
    ['per: 1s', 'per: 1s\n    except: {}', /^9 rules\[0\].except must name/],
    ['per: 1s', 'per: 1s\n    queue: { maxwait: 1s }', /did you mean "maxWait"/],
    ['per: 1s', 'per: 1s\n    burst: 5\n    algorithm: fixed-window', /^9 .*only a token bucket/],
    ['path: /orders }', 'path: /orders', /^7 /],
    [
      'scope: cluster\n',
      'scope: cluster\n  - { name: create, kind: breaker }',
      /^10 .*another rule/,
    ],
    [CLEAN, '{"rules":[],"rules":[]}', /"rules" is given twice/],
    [CLEAN, '{"rule":[]}', /^1 rule .*did you mean "rules"/],
    [
      'per: 1s',
      'per: 1s\n    by: [user]\n    overrides: [{ match: { path: /a }, limit: 9 }]',
      /^10 .*two rates/,
    ],
    [CLEAN, '# nothing', /the document is empty/],
  ])('%j as %j', (from, to, expected) =>
    expect(issuesOf(CLEAN.replace(from, to))).toMatch(expected),
  );

  it('asks a server for a scope and the right service', () => {
    const text = CLEAN.replace('    scope: cluster\n', '');
    expect(parsePolicy(text).rules).toHaveLength(1);
    expect(issuesOf(text, { forService: 'shop' })).toMatch(
      /^2 service .*\n4 rules\[0\].scope is required/,
    );
  });

  it('names the limit that input is past', () => {
    const rules = Array.from({ length: 1_001 }, (_, n) => ({ name: `r${n}`, kind: 'breaker' }));
    const user = Array.from({ length: 10_001 }, (_, n) => n);
    const overridden = { name: 'r', kind: 'concurrency', limit: 1, by: ['user'] };
    expect(issuesOf(JSON.stringify({ rules }))).toContain('limit of 1000');
    expect(issuesOf(`#${'é'.repeat(2 ** 20)}`)).toContain('limit of 2 MB');
    expect(
      issuesOf(
        JSON.stringify({ rules: [{ ...overridden, overrides: [{ match: { user }, limit: 2 }] }] }),
      ),
    ).toContain('limit of 10000');
  });
});

it('says in a diff which changes start a rule afresh', () => {
  const diff = (from, to) => diffPolicies(parsePolicy(CLEAN), parsePolicy(CLEAN.replace(from, to)));
  expect(diff('100', '5')).toMatchObject([
    { fields: [{ field: 'limit', before: 100, after: 5 }], resets: [] },
  ]);
  expect(diff('1s', '1000ms')).toMatchObject([{ resets: [] }]);
  expect(diff('1s', '2s')).toMatchObject([{ resets: ['per'] }]);
  expect(diff('create', 'make').map(({ change }) => change)).toEqual(['added', 'removed']);
  expect(diff('method: POST, path: /orders', 'path: /orders, method: POST')).toEqual([]);
});
