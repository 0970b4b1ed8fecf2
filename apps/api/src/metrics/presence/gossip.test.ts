import { expect, onTestFinished, test } from 'vitest';
import { Gossip } from './gossip';
import { Roster } from './roster';

test("asks again for a replica's instances until the answer gets through", () => {
  const listeners = new Map();
  const asked: unknown[] = [];
  const bus = {
    subscribe: (topic, listener) => (listeners.set(topic, listener), () => {}),
    publish: (topic, message) => topic === 'presence.ask' && asked.push(message),
    onResubscribed: () => () => {},
  };
  const roster = new Roster(() => {});
  const gossip = new Gossip({ bus, replica: 'a', roster, beatMs: 1e9, ownMembers: () => [] });
  onTestFinished(() => gossip.close());
  const asksAfter = (serial, whole = false) => {
    asked.length = 0;
    listeners.get('presence.news')({ serial, whole, members: [], left: [] }, 'b');
    return asked.length;
  };
  const asks = [
    asksAfter(1, true),
    asksAfter(2),
    asksAfter(5),
    asksAfter(6),
    asksAfter(7, true),
    asksAfter(8),
  ];
  expect(asks).toEqual([0, 0, 1, 1, 0, 0]);
});

test('a replica that was alone tells all to the first peer that it hears', async () => {
  const listeners = new Map();
  const told: unknown[] = [];
  const bus = {
    connected: true,
    subscribe: (topic, listener) => (listeners.set(topic, listener), () => {}),
    publish: (topic, news) => topic === 'presence.news' && told.push([news.whole, news.members]),
    onResubscribed: () => () => {},
  };
  const members = [{ id: 'one' }];
  const roster = new Roster(() => {});
  const gossip = new Gossip({ bus, replica: 'a', roster, beatMs: 1e9, ownMembers: () => members });
  onTestFinished(() => gossip.close());
  gossip.tell('one', members[0]);
  listeners.get('presence.news')({ serial: 1, whole: true, members: [], left: [] }, 'b');
  await expect.poll(() => told).toEqual([[true, members]]);
  gossip.tell('two', { id: 'two' });
  await expect.poll(() => told[1]).toEqual([false, [{ id: 'two' }]]);
});
