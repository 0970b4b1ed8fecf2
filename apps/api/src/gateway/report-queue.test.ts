import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ReportQueue } from './report-queue';

test("a rush is read over several turns, each report once and each sender's in order", async () => {
  const queue = new ReportQueue();
  const read: string[] = [];
  const senders = Array.from({ length: 350 }, () => ({}));
  senders.forEach((sender, n) => queue.add(sender, () => read.push(`${n}`)));
  expect(read).toHaveLength(100);

  queue.add(senders[300], () => read.push('300 again'));
  queue.finish(senders[349]);
  expect(read.slice(100)).toEqual(['300', '349']);
  await nextTurn();
  expect(read).toHaveLength(202);
  await expect.poll(() => read.at(-1)).toBe('300 again');
  expect(new Set(read).size).toBe(351);
  expect(read).toHaveLength(351);
});
