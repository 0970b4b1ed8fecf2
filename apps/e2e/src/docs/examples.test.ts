import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parsePolicy, policyJsonSchema } from '@spillway/contracts';
import { workspaceRoot } from '@spillway/testbed';
import { expect, test } from 'vitest';
import { typeErrors } from './fragments';
import { blocksIn, headingsOf, pages } from './pages';

const OTHER_PRODUCTS = /^(rule_files|static_resources|http|rate_limit):/;

test('every policy is one that a server accepts', () => {
  const policies = blocksIn('yaml').filter(({ code }) => !OTHER_PRODUCTS.test(code));
  expect(policies.length).toBeGreaterThan(10);
  for (const { page, heading, code } of policies) {
    const text = code.startsWith('- ') ? `rules:\n${code}` : code;
    const forService = /^service: (\S+)/m.exec(code)?.[1] ?? 'orders';
    expect.soft(() => parsePolicy(text, { forService }), `${page}: ${heading}`).not.toThrow();
  }
});

test('every field of a policy is named', () => {
  const fields = new Set<string>();
  JSON.stringify(policyJsonSchema(), (key, value) => {
    if (key === 'properties') for (const field of Object.keys(value)) fields.add(field);
    return value;
  });
  const code = pages.flatMap(({ prose }) => prose.match(/`[^`]+`/g) ?? []).join();
  const named = new Set(code.match(/\w+/g));
  expect(fields).toContain('onStoreFailure');
  expect([...fields].filter((field) => !named.has(field))).toEqual([]);
});

test('every fragment fits the types of the SDK, and a wrong one would not', () => {
  const wrong = { page: 'wrong', heading: '', language: 'ts', code: 'spillway.chek("a");' };
  expect(blocksIn('ts').length).toBeGreaterThan(20);
  expect(typeErrors([...blocksIn('ts'), wrong])).toEqual([expect.stringContaining("'chek'")]);
});

test('every link leads to a file and a heading, and the README to every page', () => {
  const anchor = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const anchors = new Map(pages.map(({ path, prose }) => [path, headingsOf(prose).map(anchor)]));
  for (const { path, prose } of pages) {
    for (const [link, file, hash] of prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = file ? posix.join(posix.dirname(path), file) : path;
      expect.soft(existsSync(join(workspaceRoot(), target)), `${path}: ${link}`).toBe(true);
      if (hash) expect.soft(anchors.get(target), `${path}: ${link}`).toContain(hash);
    }
    if (path.startsWith('docs/')) expect.soft(pages[0].prose).toContain(`](${path})`);
  }
});
