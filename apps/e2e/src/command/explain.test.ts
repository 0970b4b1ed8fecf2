import { join } from 'node:path';
import { spawnApi, workspaceRoot } from '@spillway/testbed';
import { expect, test } from 'vitest';
import { attempt } from '../../test/run';
import { forThisTest, limitOf, save } from '../control-plane/rig';

test('explain prints the decision and each rule, and names a malformed attribute', async () => {
  const api = await forThisTest(spawnApi());
  await save(api, 'orders', limitOf(3, 'cluster'));
  const explain = (...args: string[]) =>
    attempt(
      process.execPath,
      [join(workspaceRoot(), 'dist/cli.js'), 'explain', ...args],
      undefined,
      {
        SPILLWAY_URL: api.url,
        SPILLWAY_TOKEN: api.adminToken,
      },
    );
  const [text, json, bad] = await Promise.all([
    explain('orders', 'POST /orders', 'user=ada'),
    explain('orders', 'login', '--cost', '4', '--json'),
    explain('orders', 'login', 'ada'),
  ]);
  expect(text.output).toMatch(
    /^Admitted\n[^]*passes +all: [^]*limit 3 per 30d, 3 left, set by policy/,
  );
  expect([json.code, JSON.parse(json.output).decision.status]).toEqual([0, 429]);
  expect([bad.code, bad.output]).toEqual([1, expect.stringContaining('"ada" is not name=value')]);
});
