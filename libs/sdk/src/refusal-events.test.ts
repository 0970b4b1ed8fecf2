import { expect, it, onTestFinished, vi } from 'vitest';
import { Spillway } from './index';
import { MAX_EVENTS_PER_SECOND } from './refusal-events';

function listening() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const rule = { name: 'login', kind: 'rate', limit: 0, per: '1h', by: ['user'] } as const;
  const spillway = new Spillway({ policy: { rules: [{ ...rule, by: ['user'] }] } });
  onTestFinished(() => spillway.close().then(() => void vi.useRealTimers()));
  const events = [];
  spillway.on('refusal', (event) => events.push(event));
  return { events, refuse: (user) => spillway.check('login', { user }) };
}

it("emits a key's first refusal of each second, after the decision, and counts the rest", async () => {
  const { events, refuse } = listening();
  for (let index = 0; index < 1_000; index++) refuse('bot');
  refuse('ada');
  expect(events).toEqual([]);
  await vi.advanceTimersByTimeAsync(1_000);
  await refuse('bot');
  expect(events).toMatchObject([
    { key: 'bot', rule: 'login', reason: 'rate', resource: 'login', revision: 0, suppressed: 0 },
    { key: 'ada', suppressed: 999 },
    { key: 'bot', suppressed: 0 },
  ]);
});

it('caps the events of a second', async () => {
  const { events, refuse } = listening();
  for (let index = 0; index < 5_000; index++) refuse(`u${index}`);
  await vi.advanceTimersByTimeAsync(1_000);
  await refuse('ada');
  expect(events).toHaveLength(MAX_EVENTS_PER_SECOND + 1);
  expect(events.at(-1).suppressed).toBe(5_000 - MAX_EVENTS_PER_SECOND);
});
