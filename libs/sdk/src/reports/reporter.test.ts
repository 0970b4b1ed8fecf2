import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { admitted, startFakeServer } from '../../test/fake-server';
import { ServerTime } from '../link/server-time';
import { BACKLOG_MS, Reporter } from './reporter';
import { VitalsMonitor } from './vitals';

function timeline(rows = 0) {
  vi.useFakeTimers({ now: 10_400 });
  onTestFinished(() => void vi.useRealTimers());
  const engine = {
    aheadMs: 0,
    serverNowMs: () => Date.now() + engine.aheadMs,
    drain: () => ({ resources: new Array(rows), rules: [], breakers: [] }),
  };
  const reporter = new Reporter(engine);
  const sent = [];
  const heartbeat = () =>
    reporter.heard(({ report }) => sent.push([report.sequence, report.secondMs]) > 0);
  return { engine, reporter, sent, heartbeat, pass: vi.advanceTimersByTime };
}

describe('reports', () => {
  it("leave just after each of the server's seconds, and once more at the end", () => {
    const { engine, reporter, sent, heartbeat, pass } = timeline();
    engine.aheadMs = 300_300;
    heartbeat();
    pass(299);
    expect(sent).toEqual([]);
    pass(11);
    expect(sent).toEqual([[0, 310_000]]);
    pass(1_200);
    reporter.finish();
    pass(5_000);
    expect(sent).toEqual([
      [0, 310_000],
      [1, 311_000],
      [2, 312_000],
    ]);
  });

  it("are dated by the server's clock even if made before it was known", () => {
    const { engine, reporter, sent, heartbeat, pass } = timeline();
    pass(1_700);
    engine.aheadMs = 600_000;
    heartbeat();
    expect(sent).toEqual([
      [0, 610_000],
      [1, 611_000],
    ]);
    reporter.finish();
  });

  it('are sent again, unchanged, only if a dead connection may have lost them', () => {
    const { reporter, sent, heartbeat, pass } = timeline();
    heartbeat();
    pass(5_000);
    heartbeat();
    pass(2_000);
    reporter.detach();
    const before = sent.splice(0);
    heartbeat();
    expect(before).toHaveLength(7);
    expect(sent).toEqual(before.slice(2));
    reporter.finish();
  });

  it.each([
    [0, BACKLOG_MS / 1_000],
    [4_000, 5],
  ])('of %i rows wait in a backlog of the last %i', (rows, kept) => {
    const { reporter, sent, heartbeat, pass } = timeline(rows);
    pass(600_000);
    heartbeat();
    expect(sent).toHaveLength(kept);
    expect(sent.at(-1)).toEqual([599, 609_000]);
    reporter.finish();
  });

  it('carry all traffic to a server minutes ahead, across an outage and up to close', async () => {
    const server = await startFakeServer();
    server.clockAheadMs = 300_000;
    const startMs = Date.now() + server.clockAheadMs;
    const spillway = server.connect({ timing: { closeMs: 20_000 } });
    await spillway.ready();
    await admitted(spillway, 3);
    await expect.poll(() => server.reports()).not.toEqual([]);
    await expect.poll(() => server.received('applied')).toHaveLength(1);
    server.down();
    await admitted(spillway, 4);
    server.up();
    await expect.poll(() => server.received('applied')).toHaveLength(2);
    await admitted(spillway, 5);
    await spillway.close();

    const reports = [...new Map(server.reports().map((r) => [r.sequence, r])).values()];
    const total = (field) => reports.flatMap((r) => r.resources).reduce((n, r) => n + r[field], 0);
    expect([total('admitted'), total('refused')]).toEqual([2, 10]);
    for (const { secondMs } of reports) {
      expect(secondMs).toBeGreaterThan(startMs - 10_000);
      expect(secondMs).toBeLessThanOrEqual(Date.now() + server.clockAheadMs);
    }
  });
});

it('a late heartbeat does not set the clock back', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const setServerTime = vi.fn();
  const time = new ServerTime({ setServerTime });
  time.heard(50_000);
  vi.advanceTimersByTime(2_900);
  time.heard(52_000);
  expect(setServerTime).toHaveBeenLastCalledWith(52_900);
});

it('one monitor sees the CPU use and the stalls of the process', async () => {
  const monitor = VitalsMonitor.acquire();
  expect(VitalsMonitor.acquire()).toBe(monitor);
  const pause = () => new Promise((resolve) => setTimeout(resolve, 60));
  await pause();
  for (const endMs = performance.now() + 150; performance.now() < endMs;);
  await pause();
  const { cpu, eventLoopDelayMs } = monitor.read();
  monitor.release();
  monitor.release();
  expect(cpu).toBeGreaterThan(0);
  expect(eventLoopDelayMs).toBeGreaterThan(100);
});
