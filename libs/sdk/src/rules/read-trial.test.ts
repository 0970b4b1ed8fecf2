import { tempDir } from '@spillway/testbed';
import { expect, it, onTestFinished, vi } from 'vitest';
import { snapshotOf, startFakeServer } from '../../test/fake-server';
import { readRules } from './read-rules';
import { readTrial } from './read-trial';

const shut = { name: 'shut', kind: 'access', action: 'deny' };
const onTrial = (edit, expiresAtMs?) => ({
  ...{ id: '1', kind: 'trial', owner: 'me', reason: '', sinceMs: 0, expiresAtMs },
  patch: { trial: { summary: '', rules: [], removed: [], sections: {}, ...edit } },
});

it('keeps a trial across a restart with the server down, but not past its end', async () => {
  const live = [onTrial({ rules: [shut] }, Date.now() + 3_600_000)];
  const server = await startFakeServer(snapshotOf(1, [], { live }));
  const cacheDir = tempDir();
  const first = server.connect({ cacheDir });
  await expect.poll(() => first.status().revision).toBe(1);
  await first.close();
  server.down();
  expect(server.connect({ cacheDir }).check('any')).toMatchObject({ allowed: false });
  vi.setSystemTime(Date.now() + 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  const later = server.connect({ cacheDir });
  expect([later.status().source, later.check('any').allowed]).toEqual(['cache', true]);
});

it('rejects a malformed trial, and keeps the saved version of a rule that it cannot read', () => {
  const read = (edit) => readTrial([onTrial(edit)], { rules: [shut] });
  expect(() => read({ rules: [{ name: 'a', kind: 'rate' }] })).toThrow('limit');
  expect(() => read({ sections: { presets: 5 } })).toThrow('presets');
  const { live, skipped } = read({ rules: [{ ...shut, action: 'allow', novel: true }] });
  expect(live[0].patch.trial.rules).toEqual([shut]);
  expect(skipped).toMatchObject([{ rule: 'shut' }]);
});

it('skips a schedule in a zone that it does not know, and nothing else', () => {
  const nights = { name: 'a', days: ['mon'], from: '22:00', until: '06:00', factor: 2 };
  const known = { ...nights, timeZone: 'UTC' };
  const schedules = [known, { ...nights, name: 'b', timeZone: 'Europe/Newtown' }];
  const { policy, skipped } = readRules({ schedules }, undefined);
  expect(policy.schedules).toEqual([known]);
  expect(skipped).toMatchObject([{ rule: '(schedule b)' }]);
});
