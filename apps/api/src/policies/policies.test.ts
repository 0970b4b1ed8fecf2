import { LIMITS, parsePolicy, revisionSchema, saveResultSchema } from '@spillway/contracts';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { DATABASES, useServer } from '../../test/databases';
import { servicePath } from '../../test/server';
import { Audit } from '../audit/audit';
import { Changes } from '../services/changes';
import { ServiceStore } from '../services/service-store';

const rate = (name, limit = 10) => ({ name, kind: 'rate', limit, per: '1s', scope: 'cluster' });
const breaker = { name: 'payments', kind: 'breaker', failureRate: '50%' };
const YAML = `rules:
  - name: login
    kind: rate
    match: { user: "é", path: /login, ip: 192.0.2.0/24 }
    limit: 5
    per: 1m
    scope: cluster
`;

describe.each(DATABASES)('on %s', (database) => {
  const api = useServer(database, { intervalsMs: { liveExpiry: 50 } });
  let count = 0;
  let service;
  beforeEach(() => void (service = `s${++count}`));

  const call = (method, path, body?, headers?) =>
    api.call(method, servicePath(service) + path, { body, headers });
  const save = (body, ifMatch?) => call('PUT', '/policy', body, ifMatch && { 'if-match': ifMatch });
  const audit = async (query = '') =>
    (await api.call('GET', `/api/v1/audit?service=${service}${query}`)).body.items;
  const times = (length, make) => Promise.all(Array.from({ length }, (_, index) => make(index)));

  describe('a policy', () => {
    test('is absent until saved, then reads back as JSON or YAML in the order written', async () => {
      const absent = await call('GET', '/policy');
      expect([absent.status, absent.headers.get('etag')]).toEqual([404, '"0"']);
      const saved = await call('PUT', '/policy', YAML, { 'content-type': 'application/yaml' });
      expect(saveResultSchema.parse(saved.body)).toMatchObject({ revision: 1, changed: true });
      expect(saved.headers.get('etag')).toBe('"1"');
      const json = await call('GET', '/policy');
      expect(json.headers.get('etag')).toBe('"1"');
      expect(JSON.stringify(json.body)).toBe(JSON.stringify(parsePolicy(YAML)));
      expect(Object.keys(json.body.rules[0].match)).toEqual(['user', 'path', 'ip']);
      const yaml = await call('GET', '/policy', undefined, { accept: 'application/yaml' });
      expect(yaml.headers.get('content-type')).toContain('application/yaml');
      expect(yaml.body).toContain('- name: login');
      expect((await save(yaml.body)).body).toEqual({ revision: 1, changed: false, changes: [] });
      expect((await save(`\uFEFF${YAML.replaceAll('\n', '\r\n')}`)).body.changed).toBe(false);
      expect(await audit()).toHaveLength(1);
    });

    test('that is invalid is refused by field and line, and changes nothing', async () => {
      await save(YAML);
      const json = JSON.stringify({ rules: [rate('a', -1)] }, null, 2);
      for (const [text, field, line] of [
        [YAML.replace('per: 1m', 'per: 60'), 'rules[0].per', 6],
        [json, 'rules[0].limit', 6],
        ['service: another', 'service', 1],
        ['{\n"rules": [', '', 2],
        ['', '', 1],
      ]) {
        const { status, body, headers } = await save(text);
        expect([status, body.errors[0].field, body.errors[0].line]).toEqual([400, field, line]);
        expect(headers.get('content-type')).toContain('application/problem+json');
      }
      expect((await save(Buffer.from(YAML, 'latin1'))).body.detail).toContain('UTF-8');
      expect((await save('['.repeat(20_000) + ']'.repeat(20_000))).status).toBe(400);
      expect((await call('GET', '/policy')).headers.get('etag')).toBe('"1"');
    });

    test('may fill the size limit, and is refused by name past it', async () => {
      const full = `rules: []\n#`.padEnd(LIMITS.policyBytes, 'x');
      expect((await save(full)).status).toBe(200);
      const { status, body } = await save(`${full}x`);
      expect([status, body.detail]).toEqual([413, 'The body is past the limit of 2 MB.']);
    });

    test('goes to one of the editors who started from the same revision', async () => {
      for (const from of ['"0"', '"1"']) {
        const rule = (index) => rate(`from${from[1]}`, index);
        const answers = await times(8, (index) => save({ rules: [rule(index)] }, from));
        const statuses = answers.map(({ status }) => status);
        expect(statuses.toSorted()).toEqual([200, ...Array(7).fill(412)]);
        expect((await call('GET', '/policy')).body.rules).toEqual([rule(statuses.indexOf(200))]);
      }
    });

    test.each([
      ['W/"1"', 200],
      ['"7", "1"', 200],
      ['*', 200],
      ['"0"', 412],
      ['"2"', 412],
      ['"latest"', 412],
    ])('at revision 1 answers If-Match %s with %i', async (ifMatch, status) => {
      await save(YAML);
      expect((await save({ rules: [] }, ifMatch)).status).toBe(status);
    });

    test('is not saved, nor announced, unless its audit entry is', async () => {
      const announced = vi.fn();
      const stop = api.get(Changes).subscribe(announced);
      vi.spyOn(api.get(Audit), 'record').mockRejectedValueOnce(new Error('no room'));
      expect((await save(YAML)).status).toBe(500);
      expect(await api.get(ServiceStore).read({ environment: 'default', service })).toBeNull();
      expect(announced).not.toHaveBeenCalled();
      expect((await save(YAML)).body.revision).toBe(1);
      expect(announced.mock.calls).toEqual([[{ environment: 'default', service }]]);
      stop();
    });

    test('has a history with diffs, pages and restore', async () => {
      await save({ rules: [rate('a', 100)] });
      await call('PUT', '/policy?reason=50%25+too+many', { rules: [rate('a', 5)] });
      const second = revisionSchema.parse((await call('GET', '/revisions/2')).body);
      expect(second).toMatchObject({
        author: 'SPILLWAY_ADMIN_TOKEN',
        reason: '50% too many',
        summary: 'Changed a (limit 100 → 5)',
        changes: [{ fields: [{ field: 'limit', before: 100, after: 5 }] }],
      });
      expect(Math.abs(second.atMs - Date.now())).toBeLessThan(600_000);
      const restore = (ifMatch) =>
        call('POST', '/revisions/1/restore', undefined, { 'if-match': ifMatch });
      expect((await restore('"1"')).status).toBe(412);
      expect((await restore('"2"')).body.revision).toBe(3);
      expect((await call('GET', '/policy')).body.rules).toEqual([rate('a', 100)]);
      const page = (await call('GET', '/revisions?limit=2')).body;
      expect([page.items.map(({ revision }) => revision), page.next]).toEqual([[3, 2], 2]);
      expect((await call('GET', '/revisions?before=2')).body).toMatchObject({
        items: [{ revision: 1 }],
        next: null,
      });
      expect((await call('GET', '/revisions/4')).status).toBe(404);
      expect((await call('GET', '/revisions/99999999999')).status).toBe(400);
      expect((await audit())[0]).toMatchObject({ action: 'policy.restored', revision: 3 });
      expect(await audit('&search=%25')).toMatchObject([{ revision: 2 }]);
      expect(await audit('&search=TOO+MANY')).toMatchObject([{ revision: 2 }]);
      expect(await audit('&sinceMs=8e15')).toEqual([]);
    });
  });

  describe('one rule', () => {
    const putRule = (rule, ifMatch) =>
      call('PUT', `/rules/${rule.name}`, rule, { 'if-match': ifMatch });

    test('never collides with edits to others', async () => {
      const answers = await times(15, (index) => putRule(rate(`r${index}`), '"0"'));
      expect(new Set(answers.map(({ body }) => body.revision)).size).toBe(15);
      expect((await call('GET', '/policy')).body.rules).toHaveLength(15);
    });

    test('is stale once that rule has changed or gone', async () => {
      await save({ rules: [rate('a'), rate('b')] });
      expect((await putRule(rate('a', 1), '"1"')).status).toBe(200);
      expect((await putRule(rate('a', 2), '"1"')).status).toBe(412);
      const remove = (name) => call('DELETE', `/rules/${name}`, undefined, { 'if-match': '"1"' });
      expect((await remove('a')).status).toBe(412);
      expect((await remove('b')).status).toBe(200);
      expect((await putRule(rate('b', 2), '"1"')).status).toBe(412);
      expect((await remove('c')).status).toBe(404);
      expect((await call('GET', '/policy')).body.rules).toEqual([rate('a', 1)]);
    });

    test('takes its name from the path, and cannot take the policy past a limit', async () => {
      const { name, ...unnamed } = rate('a');
      expect((await call('PUT', '/rules/a', unnamed)).body.changes).toMatchObject([{ name }]);
      expect((await call('PUT', '/rules/a', rate('b'))).body.errors[0].field).toBe('name');
      await save({ rules: Array.from({ length: LIMITS.rules }, (_, index) => rate(`r${index}`)) });
      expect((await call('PUT', '/rules/a', unnamed)).body.detail).toContain('limit of 1000');
    });
  });

  describe('a hold', () => {
    const hold = (fields = {}) =>
      call('POST', '/holds', { rule: 'payments', state: 'open', reason: 'outage', ...fields });
    const live = async () => (await call('GET', '/live')).body;
    const stamp = async () =>
      (await api.get(ServiceStore).heads()).find((head) => head.service === service).stamp;
    beforeEach(() => save({ rules: [breaker, rate('a')] }));

    test('replaces the one before, outlives a save, and can be released', async () => {
      await hold();
      const { body, status } = await hold({ state: 'closed', for: '30d' });
      expect([status, body.expiresAtMs - body.sinceMs]).toEqual([201, 30 * 86_400_000]);
      await save({ rules: [breaker] });
      expect(await live()).toEqual([body]);
      const overview = await api.get(ServiceStore).overview('default');
      expect(overview.find((head) => head.service === service).live).toEqual([body]);
      const elsewhere = await api.call('DELETE', `${servicePath('other')}/live/${body.id}`);
      expect(elsewhere.status).toBe(404);
      expect((await call('DELETE', `/live/${body.id}`)).status).toBe(204);
      expect(await live()).toEqual([]);
    });

    test.each([
      ['deleted', () => call('DELETE', '/rules/payments')],
      ['made another kind', () => save({ rules: [rate('payments'), { ...breaker, name: 'b' }] })],
    ])('ends, audited, when its breaker is %s', async (_, remove) => {
      await call('PUT', '/rules/b', { ...breaker, name: 'b' });
      const kept = (await hold({ rule: 'b' })).body;
      await hold();
      await remove();
      expect((await audit()).slice(0, 2)).toMatchObject([
        { action: 'hold.released', summary: 'Ended with its breaker: payments held open' },
        { action: 'policy.saved' },
      ]);
      await call('PUT', '/rules/payments', breaker);
      expect(await live()).toEqual([kept]);
    });

    test('needs a breaker and a reason', async () => {
      expect((await hold({ rule: 'a' })).body.errors[0].field).toBe('rule');
      expect((await hold({ reason: ' ' })).body.errors[0].field).toBe('reason');
    });

    test('expires by itself, with a new stamp and an audit entry', async () => {
      const stamps = [await stamp()];
      const stop = api.get(Changes).subscribe(async () => stamps.push(await stamp()));
      await hold({ for: '1s' });
      await expect.poll(async () => (await audit())[0].action).toBe('hold.expired');
      await expect.poll(() => new Set(stamps).size).toBe(3);
      expect(await live()).toEqual([]);
      stop();
    });
  });
});
