import { expect, it } from 'vitest';
import { rig } from '../../test/rig';
import { SlotCounter } from '../concurrency/slot-counter';

/** Starts named calls and logs when each is decided. */
function queueing(rules, options?) {
  const timeline = rig(rules, options);
  const log: string[] = [];
  const permits = {};
  const start = (name, attributes?, options?) =>
    Promise.resolve(timeline.enter(attributes, 'api', options)).then((permit) => {
      permits[name] = permit;
      log.push(`${name} ${permit.allowed ? 'runs' : permit.reason} @${timeline.clock.now()}`);
    });
  return { ...timeline, log, start, end: (name) => permits[name].settle('success') };
}

const oneSlot = { kind: 'concurrency', limit: 1, queue: { maxWait: '1s', size: 2 } };

it('lets B leave at once when it aborts, and starts C when A ends', async () => {
  const { clock, log, start, end } = queueing([oneSlot]);
  const b = new AbortController();
  start('A');
  start('B', {}, { signal: b.signal });
  start('C');
  await clock.run(10);
  b.abort();
  await clock.run(10);
  end('A');
  await clock.run(0);
  expect(log).toEqual(['A runs @0', 'B aborted @10', 'C runs @20']);
});

it('is bounded in size and wait, and gives places to higher priority', async () => {
  const { clock, log, start, end } = queueing([oneSlot]);
  start('A');
  start('low', { priority: 'low' });
  start('normal');
  start('late', { priority: 'low' });
  await clock.run(5);
  start('critical', { priority: 'critical' });
  await clock.run(5);
  end('A');
  await clock.run(2_000);
  expect(log).toEqual([
    'A runs @0',
    'late concurrency @0',
    'low concurrency @5',
    'critical runs @10',
    'normal concurrency @1000',
  ]);
});

it('paces a rate rule, and refuses at once what could not be served in time', async () => {
  const rule = { algorithm: 'leaky-bucket', limit: 10, per: '1s', queue: { maxWait: '250ms' } };
  const { clock, log, start } = queueing([rule]);
  for (const name of 'ABCD') start(name);
  await clock.run(1_000);
  expect(log).toEqual(['A runs @0', 'D rate @0', 'B runs @100', 'C runs @200']);
});

it("does not let one key's backlog delay another", async () => {
  const { clock, log, start } = queueing([{ ...oneSlot, by: ['user'] }]);
  start('A', { user: 'a' });
  start('B', { user: 'a' });
  start('C', { user: 'c' });
  await clock.run(0);
  expect(log).toEqual(['A runs @0', 'C runs @0']);
});

it('keeps its place through an edit, and admits when the limit rises or goes', async () => {
  const { clock, apply, log, start } = queueing([oneSlot]);
  for (const name of 'ABC') start(name);
  await clock.run(10);
  apply([{ ...oneSlot, limit: 2 }]);
  await clock.run(10);
  apply([]);
  await clock.run(0);
  expect(log).toEqual(['A runs @0', 'B runs @10', 'C runs @20']);
});

it('refunds earlier rules when the wait fails, and refuses waiters on close', async () => {
  const { clock, engine, check, log, start } = queueing([{ limit: 5, per: '1h' }, oneSlot]);
  start('A');
  start('B');
  await clock.run(0);
  engine.close();
  await clock.run(0);
  expect(log).toEqual(['A runs @0', 'B concurrency @0']);
  expect(check().remaining).toBe(3);
});

it('hands back a shared slot that arrives after its caller left', async () => {
  const slots = new SlotCounter();
  const slow = {
    take: (...args) => new Promise((done) => clock.after(5, () => done(slots.take(...args)))),
    give: (...args) => slots.give(...args),
  };
  const { clock, log, start, end } = queueing([{ ...oneSlot, scope: 'cluster' }], {
    shared: { counter: () => slow },
  });
  const b = new AbortController();
  start('A');
  start('B', {}, { signal: b.signal });
  await clock.run(10);
  end('A');
  await clock.run(2);
  b.abort();
  await clock.run(100);
  expect(log).toEqual(['A runs @5', 'B aborted @12']);
  expect(slots.size).toBe(0);
});

it('does not start calls that waited together past an earlier rate limit', async () => {
  const { clock, apply, log, start } = queueing([]);
  const rate = { algorithm: 'sliding-window', limit: 2, per: '1s' };
  const slots = { kind: 'concurrency', limit: 1, queue: { maxWait: '10s' } };
  apply([rate, slots]);
  for (const name of 'ABCDEF') {
    start(name);
    await clock.run(500);
  }
  await clock.run(1_000);
  apply([rate, { ...slots, limit: 9 }]);
  await clock.run(0);
  expect(log.filter((line) => line.endsWith('runs @4000'))).toHaveLength(2);
  expect(log).toHaveLength(6);
});

it("does not let a late refund undo other callers' debits", async () => {
  const { clock, start, passes } = queueing([
    { limit: 10, per: '1s' },
    { ...oneSlot, queue: { maxWait: '1s' } },
  ]);
  for (const name of 'ABCDEFGHIJ') start(name);
  await clock.run(999);
  const before = passes(20);
  await clock.run(1);
  expect(before + passes(20)).toBe(10);
});
