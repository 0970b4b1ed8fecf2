import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { freePort, tempDir } from '@spillway/testbed';
import Ajv from 'ajv';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { folderWith, serve, spillway } from '../test/spillway';
import { createProgram } from './program';

let api, cookie;
beforeAll(async () => {
  api = await serve();
  const user = { username: 'ada', password: 'a long enough password' };
  await api.call('POST', '/users', { ...user, role: 'operator' });
  cookie = (await api.call('POST', '/session', user, {})).headers.get('set-cookie').split(';')[0];
});
afterAll(() => api.close());

const cli = (line, env = {}) => spillway(line, { ...api.env, ...env });
const path = (service, environment = 'default') =>
  `/environments/${environment}/services/${service}`;
const saved = async (...ref) => {
  const response = await api.call('GET', `${path(...ref)}/policy`);
  return { revision: JSON.parse(response.headers.get('etag')), ...(await response.json()) };
};
const LOGIN = {
  name: 'login',
  kind: 'rate',
  match: { method: 'POST' },
  limit: 5,
  per: '1s',
  scope: 'cluster',
};
const yaml = (service, limit = 5) => `service: ${service}
rules:
  - name: login
    kind: rate
    match: { method: POST }
    limit: ${limit}
    per: 1s
    scope: cluster
`;
const fileWith = (text) => `${folderWith({ 'policy.yaml': text })}/policy.yaml`;
const inBrowser = (service, limit) =>
  api.call(
    'PUT',
    `${path(service)}/rules/login?reason=outage`,
    { ...LOGIN, limit },
    { cookie, origin: api.url },
  );

describe('validate', () => {
  test('names every fault of a folder with its line, and needs no server', async () => {
    const folder = folderWith({
      'a.yaml': yaml('a'),
      'b.YML': yaml('b').replace('limit', 'limti'),
      'c.yaml': Buffer.from(`\uFEFF${yaml('c')}`, 'utf16le'),
      'd.yaml': '#'.repeat(3e6),
      'notes.txt': '{',
      'policy.schema.json': '{',
      'staging/a.yaml': '{',
    });
    const { code, out, err } = await spillway(`validate ${folder}`);
    expect([code, err]).toEqual([1, expect.stringContaining('error: 3 files of 4 not valid')]);
    expect(out).toContain('a.yaml: valid, 1 rule');
    expect(err).toContain(
      'b.YML: line 6: rules[0].limti: unknown field "limti"; did you mean "limit"?',
    );
    expect(err).toContain('c.yaml: the file is not UTF-8');
    expect(err).toContain('d.yaml: the file is past the limit of 2 MB');
  });

  test('asks for a scope, unless the file is for a standalone SDK', async () => {
    const file = fileWith(yaml('a').replace('scope: cluster', ''));
    const { files } = JSON.parse((await spillway(`validate ${file} --json`)).out);
    expect(files[0].issues).toMatchObject([{ field: 'rules[0].scope' }]);
    expect((await spillway(`validate ${file} --standalone`)).code).toBe(0);
  });

  test('the JSON Schema agrees with it on the examples in the docs, and on mistakes', async () => {
    const fits = new Ajv({ allowUnionTypes: true }).compile(
      JSON.parse((await spillway('schema')).out),
    );
    const docs = new URL('../../../docs/', import.meta.url);
    const examples = readdirSync(docs)
      .filter((name) => name.endsWith('.md'))
      .flatMap((name) => [
        ...readFileSync(new URL(name, docs), 'utf8').matchAll(/```yaml\n(.*?)```/gs),
      ])
      .map(([, text]) => text);
    const mistakes = [
      ['limit', 'limti'],
      ['1s', '1'],
      ['rate', 'rat'],
      [': 5', ': -5'],
      ['1s', '1x'],
    ];
    const wrong = mistakes.map(([from, to]) => yaml('a').replace(from, to));
    for (const text of wrong) expect(fits(parse(text)), text).toBe(false);
    const valid = [];
    for (const text of [yaml('a').replace('1s', '1 S'), ...examples]) {
      if ((await spillway(`validate ${fileWith(text)}`)).code === 0) valid.push(text);
    }
    expect(valid.length).toBeGreaterThan(3);
    for (const text of valid) expect(fits(parse(text)), text).toBe(true);
  });
});

describe('diff and apply', () => {
  test('show a change, save it once, and read an untidy copy as the same', async () => {
    expect((await cli(`apply ${fileWith(yaml('one'))}`)).out).toContain('Saved one as revision 1');
    const file = fileWith(yaml('one', 9).replace('1s', '1m'));
    const { code, out } = await cli(`diff ${file}`);
    expect([code, ...out.split('\n').slice(1, -1)]).toEqual([
      4,
      '  ~ rules: login (starts afresh: new per)',
      '      limit: 5 → 9',
      '      per: "1s" → "1m"',
    ]);
    await cli(`apply ${file} --dry-run`);
    expect((await saved('one')).revision).toBe('1');
    expect(JSON.parse((await cli(`apply ${file} --json`)).out).services).toMatchObject([
      { saved: 2 },
    ]);
    const untidy = `\uFEFF\n${yaml('one', 9)}features: {}\n`
      .replace('1s', '1M')
      .replace('POST', 'post')
      .replaceAll('\n', '\r\n');
    for (const command of ['diff', 'apply']) {
      expect(await cli(`${command} ${fileWith(untidy)}`)).toMatchObject({
        code: 0,
        out: 'one in default: unchanged\n',
      });
    }
    expect((await saved('one')).revision).toBe('2');
  });

  test('an SLA without a template version is unchanged, and export then apply changes nothing', async () => {
    const sla =
      'sla: { template: core, dailyQps: 10, peakQps: 20, overrides: { onBreach: alert } }';
    const file = fileWith(yaml('promised') + sla);
    await cli(`apply ${file} --environment git`);
    expect((await cli(`diff ${file} --environment git`)).code).toBe(0);
    const match = { version: '1.10', user: ['007', 'yes', 'a: b #c', 8, 'two\nlines\n'] };
    await api.call('PUT', `${path('nameless', 'git')}/policy`, { rules: [{ ...LOGIN, match }] });
    for (const format of ['', ' --json']) {
      const folder = `${tempDir()}/new`;
      expect((await cli(`export --environment git --out ${folder}${format}`)).code).toBe(0);
      expect((await cli(`apply ${folder} --environment git`)).out).toBe(
        'nameless in git: unchanged\npromised in git: unchanged\n',
      );
    }
    expect(await saved('promised', 'git')).toMatchObject({
      revision: '1',
      sla: { templateVersion: 1 },
    });
  });

  test("someone's browser edit is named, and is undone only with consent", async () => {
    const file = fileWith(yaml('edited'));
    await cli(`apply ${file}`);
    await inBrowser('edited', 50);
    const refused = await cli(`apply ${fileWith(yaml('beside'))} ${file}`);
    expect(refused.code).toBe(5);
    expect(refused.out).toMatch(/revision 2 by ada, .*limit 5 → 50.*"outage"/);
    expect([(await saved('edited')).revision, (await saved('beside')).revision]).toEqual([
      '2',
      '0',
    ]);
    expect((await cli(`apply ${file} --force`)).code).toBe(0);
    expect((await cli(`apply ${fileWith(yaml('edited', 6))}`)).code).toBe(0);
    await inBrowser('edited', 60);
    expect((await cli(`apply ${fileWith(`${yaml('edited', 60)}features: { a: 1 }`)}`)).code).toBe(
      0,
    );

    await inBrowser('never-applied', 7);
    expect((await cli(`apply ${fileWith(yaml('never-applied'))}`)).code).toBe(5);
  });

  test('a save between the comparison and the write is not overwritten, even with --force', async () => {
    const real = fetch;
    const spy = vi.spyOn(globalThis, 'fetch').mockImplementation(async (url, init) => {
      if (String(url).includes('source=apply')) await inBrowser('raced', 77);
      return real(url, init);
    });
    onTestFinished(() => spy.mockRestore());
    expect((await cli(`apply ${fileWith(yaml('raced'))} --force`)).code).toBe(5);
    expect((await saved('raced')).rules[0].limit).toBe(77);
  });

  test('work from one environment to another', async () => {
    await cli(`apply ${fileWith(yaml('a'))} ${fileWith(yaml('b'))} --environment staging`);
    const line = '--from staging --environment production';
    await cli(`apply a ${line}`);
    const { code, out } = await cli(`diff ${line} --json`);
    expect([code, JSON.parse(out).services.map(({ changed }) => changed)]).toEqual([
      4,
      [false, true],
    ]);
    expect((await cli(`apply ${line} --try 1m`)).out).toContain('b is on trial');
    const status = await cli('status --environment production --check');
    expect(status).toMatchObject({
      code: 4,
      out: expect.stringContaining('b: on trial (Added login)'),
    });
    expect((await cli('status a --environment production --check')).code).toBe(0);
  });

  test('one bad file stops them all', async () => {
    const folder = folderWith({ 'a.yaml': yaml('good'), 'b.yaml': yaml('bad', -1) });
    expect((await cli(`apply ${folder}`)).err).toContain('b.yaml: line 6');
    expect((await saved('good')).revision).toBe('0');
  });
});

test('export keeps a file that says the same, and replaces another only when told to', async () => {
  const folder = folderWith({ 'kept.yaml': `# Mine.\n${yaml('kept')}` });
  await cli(`apply ${folder}`);
  await cli(`export kept --out ${folder}`);
  expect(readFileSync(`${folder}/kept.yaml`, 'utf8')).toContain('# Mine.');
  writeFileSync(`${folder}/kept.yaml`, yaml('kept', 6));
  expect((await cli(`export kept --out ${folder}`)).code).toBe(5);
  await cli(`export kept --out ${folder} --force`);
  expect(readFileSync(`${folder}/kept.yaml`, 'utf8')).toBe((await cli('export kept')).out);
});

test('import prints a policy that applies, and names the rest on standard error', async () => {
  const file = fileWith(
    '[{ "resource": "a", "count": 2 }, { "resource": "b", "count": 2, "strategy": 1 }]',
  );
  const { code, out, err } = await spillway(`import --from sentinel --service moved ${file}`);
  expect([code, err]).toEqual([0, expect.stringContaining('line 1: [1]: is left out')]);
  expect((await cli(`apply ${fileWith(out)}`)).out).toContain('Saved moved');
  expect((await spillway(`import --from sentinel ${file} --strict`)).code).toBe(4);
  expect(await spillway(`import --from envoy ${file}`)).toMatchObject({ code: 1, out: '' });
});

test('a token is made, holds to its role and scope, and is revoked', async () => {
  const SPILLWAY_TOKEN = (await cli('token create ci --role operator --service mine')).out.trim();
  const apply = async (service) =>
    (await cli(`apply ${fileWith(yaml(service))}`, { SPILLWAY_TOKEN })).code;
  expect([await apply('mine'), await apply('theirs')]).toEqual([0, 2]);
  expect((await cli('token list')).out).toMatch(/ci +operator +all +mine/);
  await cli('token revoke ci');
  expect(await apply('mine')).toBe(2);
});

test('mistakes are named, each with its exit code', async () => {
  const file = fileWith(yaml('x'));
  for (const [line, cause] of [
    [`apply ${fileWith('rules: []')}`, 'service: is required, here or as --service'],
    [`apply ${file} ${fileWith(yaml('x'))}`, 'both for the service x'],
    [`apply ${file} --service y`, 'is "x", but this is "y"'],
    [`apply ${file} --try 10`, 'ambiguous'],
    [`diff ${tempDir()}`, 'holds no .yaml'],
    [`diff ${file}.gone`, 'no such file'],
    [`diff ${file} --environment ../x`, 'environment: must be'],
    ['diff --from stagign', 'no services in the environment stagign'],
  ]) {
    expect(await cli(line), line).toMatchObject({ code: 1, err: expect.stringContaining(cause) });
  }
  const SPILLWAY_URL = `http://127.0.0.1:${await freePort()}`;
  expect((await cli(`diff ${file}`, { SPILLWAY_URL })).code).toBe(3);
});

test("a proxy's refusal of a large upload is named as that", async () => {
  const proxy = createServer((request, response) =>
    request.resume().on('end', () => response.writeHead(413).end('<h1>Too large</h1>')),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => void proxy.close());
  await once(proxy, 'listening');
  const SPILLWAY_URL = `http://127.0.0.1:${proxy.address().port}`;
  expect(await cli(`restore ${fileWith('any')}`, { SPILLWAY_URL })).toMatchObject({
    code: 1,
    err: expect.stringContaining('refused the upload as too large'),
  });
});

test('every command that ends has examples, exit codes and --json', () => {
  const leaves = (command) =>
    command.commands.length > 0 ? command.commands.flatMap(leaves) : [command];
  for (const command of leaves(createProgram())) {
    if (['serve', 'demo', 'schema'].includes(command.name())) continue;
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(/--json.*Examples:.*Exit codes:/s);
  }
});
