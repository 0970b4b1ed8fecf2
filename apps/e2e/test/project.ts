import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawnApi, tempDir } from '@spillway/testbed';
import { expect } from 'vitest';
import { run } from './run';

/** A new project outside the checkout, with these packages installed. */
export async function projectWith(...packages: string[]) {
  const project = tempDir();
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await run(
    'npm',
    ['install', '--prefer-offline', '--no-audit', '--no-fund', ...packages],
    project,
  );
  return project;
}

/** Checks that a project's `spillway` serves the dashboard and saves a policy. Gives its path. */
export async function expectWorkingCommand(project: string) {
  const cli = join(project, 'node_modules/.bin/spillway');
  const { version } = JSON.parse(
    readFileSync(join(project, 'node_modules/spillway/package.json'), 'utf8'),
  );
  expect(await run(cli, ['--version'], project)).toBe(`${version}\n`);

  const api = await spawnApi({ cli, dataDir: tempDir() });
  const page = await (
    await fetch(`${api.url}/sign-in`, { headers: { accept: 'text/html' } })
  ).text();
  const script = await fetch(new URL(/<script[^>]+src="([^"]+)"/.exec(page)![1]!, api.url));
  expect(script.headers.get('content-type')).toContain('javascript');
  await script.arrayBuffer();

  const saved = await fetch(`${api.url}/api/v1/environments/default/services/orders/policy`, {
    method: 'PUT',
    headers: { authorization: `Bearer ${api.adminToken}`, 'content-type': 'application/yaml' },
    // Long enough to need the worker thread, which is a file of its own in the package.
    body: 'rules: [{ name: all, kind: rate, limit: 5, per: 1s, scope: cluster }]'.padEnd(10_000),
  });
  expect(await saved.json()).toMatchObject({ revision: 1 });
  expect(await api.kill('SIGTERM')).toEqual({ code: 0, signal: null });
  return cli;
}
