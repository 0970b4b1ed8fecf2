import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';

const PROGRAM = `
  import { Spillway } from '@spillway/sdk';
  const experiments = [{ name: 'strict-checkout', share: '5%', by: ['user'] }];
  const spillway = new Spillway({ policy: { experiments }, labels: { zone: String(process.pid) } });
  const users = Array.from({ length: 100_000 }, (_, n) => 'user-' + n);
  if (process.argv[1] === 'backwards') users.reverse();
  const treated = users.filter((user) => spillway.group('strict-checkout', { user }) === 'treatment');
  console.log(JSON.stringify(treated.sort()));
`;

async function treatedInNewProcess(order: string): Promise<string[]> {
  const args = ['--input-type=module', '--eval', PROGRAM, order];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  return JSON.parse(stdout);
}

it('takes 5% ± 0.3 of 100,000 users, and the same ones in separate processes', async () => {
  const [first, second] = await Promise.all(['forwards', 'backwards'].map(treatedInNewProcess));
  expect(Math.abs(first.length - 5_000)).toBeLessThanOrEqual(300);
  expect(second).toEqual(first);
});
