import { expect, it } from 'vitest';
import { cpuQuota } from './process-sensor';
import { Spillway } from './spillway';

it.each([
  [{}, Infinity],
  [{ '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/cpu.max': 'max 100000\n' }, Infinity],
  [
    {
      '/proc/self/cgroup': '0::/a/b\n',
      '/sys/fs/cgroup/a/b/cpu.max': '200000 100000\n',
      '/sys/fs/cgroup/a/cpu.max': '50000 100000\n',
    },
    0.5,
  ],
  [
    {
      '/proc/self/cgroup': '5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n',
      '/sys/fs/cgroup/cpu/cpu.cfs_quota_us': '150000\n',
      '/sys/fs/cgroup/cpu/cpu.cfs_period_us': '100000\n',
    },
    1.5,
  ],
])('reads the CPU quota from %j', (files, cores) => {
  expect(cpuQuota((path) => files[path] ?? '')).toBe(cores);
});

it('sheds standalone on the memory of the real process', async () => {
  const spillway = new Spillway({
    policy: { rules: [{ name: 'shed', kind: 'overload', memory: '0.001%' }] },
  });
  const anyShed = async () => {
    for (let call = 0; call < 2_000; call++)
      if (!(await spillway.check('api')).allowed) return true;
    return false;
  };
  await expect.poll(anyShed, { timeout: 10_000 }).toBe(true);
  await spillway.close();
});

it('sheds the calls that wait behind a long turn of the event loop, and not those of the next', async () => {
  const spillway = new Spillway({
    policy: { rules: [{ name: 'shed', kind: 'overload', eventLoopDelay: '5ms' }] },
  });
  expect(spillway.check('api')).toMatchObject({ allowed: true });
  for (const endMs = performance.now() + 6; performance.now() < endMs;);
  expect(spillway.check('api')).toMatchObject({ reason: 'overload' });
  await expect.poll(() => spillway.check('api')).toMatchObject({ allowed: true });
  await spillway.close();
});
