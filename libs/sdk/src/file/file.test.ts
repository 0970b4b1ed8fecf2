import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tempDir } from '@spillway/testbed';
import { expect, onTestFinished, test } from 'vitest';
import { fromPolicyFile } from './index';
import { PolicyFile } from './policy-file';

const policy = (limit) =>
  `features: { limit: ${limit} }\nrules:\n  - { name: all, kind: rate, limit: ${limit}, per: 1h }\n`;

function watching(path, options = {}) {
  const spillway = fromPolicyFile(path, { watchMs: 10, logger: false, ...options });
  onTestFinished(() => spillway.close());
  return {
    spillway,
    reaches: (limit) => expect.poll(() => spillway.feature('limit'), { interval: 5 }).toBe(limit),
  };
}

function fileWith(text) {
  const path = `${tempDir()}/policy.yaml`;
  writeFileSync(path, text);
  return path;
}

test('follows a write in place and an editor that renames, and keeps what was spent', async () => {
  const path = fileWith(`\uFEFF${policy(1)}`.replaceAll('\n', '\r\n').replace('1h', '1H'));
  const { spillway, reaches } = watching(path);
  spillway.check('a');
  writeFileSync(path, policy(2));
  await reaches(2);
  writeFileSync(`${path}~`, policy(3));
  renameSync(`${path}~`, path);
  await reaches(3);
  expect([1, 2, 3].map(() => spillway.check('a').allowed)).toEqual([true, true, false]);
});

test('follows the swapped link of a Kubernetes ConfigMap', async () => {
  const mount = tempDir();
  const publish = (limit) => {
    mkdirSync(`${mount}/..v${limit}`);
    writeFileSync(`${mount}/..v${limit}/policy.yaml`, policy(limit));
    symlinkSync(`..v${limit}`, `${mount}/..data_tmp`);
    renameSync(`${mount}/..data_tmp`, `${mount}/..data`);
    rmSync(`${mount}/..v${limit - 1}`, { recursive: true, force: true });
  };
  publish(1);
  symlinkSync('..data/policy.yaml', `${mount}/policy.yaml`);
  const { reaches } = watching(`${mount}/policy.yaml`);
  for (const limit of [2, 3]) {
    publish(limit);
    await reaches(limit);
  }
});

test('a broken, empty or missing file keeps the last good rules, and says so once', async () => {
  const path = fileWith(policy(1));
  const warnings = [];
  const { spillway, reaches } = watching(path, { logger: { warn: (text) => warnings.push(text) } });
  for (const [spoil, cause] of [
    [() => writeFileSync(path, policy(2).replace('per', 'pre')), 'line 3'],
    [() => writeFileSync(path, ''), 'empty'],
    [() => rmSync(path), 'no such file'],
  ]) {
    spoil();
    await expect.poll(() => spillway.status().error ?? '').toContain(cause);
    expect(spillway.feature('limit')).toBe(1);
  }
  writeFileSync(path, policy(4));
  await reaches(4);
  expect([spillway.status().error, warnings.length]).toEqual([undefined, 3]);
});

test('a file that is still growing is not due', async () => {
  const file = new PolicyFile(fileWith(policy(1)));
  file.read();
  const due = [];
  for (const text of ['features: {}', policy(22), undefined]) {
    if (text) writeFileSync(file.path, text);
    due.push(await file.isDue());
  }
  expect(due).toEqual([false, false, true]);
});

test('a bad start throws, and a good one holds the process by nothing', () => {
  expect(() => fromPolicyFile(fileWith('rules: 1'))).toThrow(/policy.yaml cannot be used: line 1/);
  expect(() => fromPolicyFile(fileWith(policy(1)), { url: 'http://127.0.0.1' })).toThrow(
    'url: is not for',
  );
  const path = fileWith(policy(1));
  const before = process.getActiveResourcesInfo();
  watching(path);
  expect(process.getActiveResourcesInfo()).toEqual(before);
});
