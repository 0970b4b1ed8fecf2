import { DRILL_WATCH_MS } from '@spillway/contracts';
import { expect, onTestFinished, test, vi } from 'vitest';
import { rig } from '../../test/rig';
import { InjectedError, RefusedError, TimeoutError } from '../index';

const ERROR = { kind: 'error' };
const SLOW = { kind: 'latency', delay: '2s' };
const BREAKER = { kind: 'breaker', failureRate: '50%', minimumCalls: 2, timeout: '1s' };
const ONE_SLOT = { kind: 'concurrency', limit: 1 };

function drilled(rules, fault, { share = '100%', watched = true } = {}) {
  const { clock, engine, apply, ...rest } = rig(rules);
  const sinceMs = clock.wall();
  const patch = { drill: { resource: 'api', fault, share } };
  const drill = { id: 'd', kind: 'drill', patch, sinceMs, expiresAtMs: sinceMs + 60_000 };
  apply(rules, [drill]);
  if (watched) engine.drills.watched();
  const work = vi.fn(() => 'done');
  const guard = (options = {}, resource = 'api') =>
    engine.guard(resource, work, { fallback: (error) => error, ...options });
  const traffic = () => engine.drain().resources[0];
  return { clock, engine, work, guard, traffic, stop: () => apply(rules), ...rest };
}

function dice(...rolls) {
  const spy = vi.spyOn(Math, 'random').mockImplementation(() => rolls.shift());
  onTestFinished(() => spy.mockRestore());
}

test('injected errors reach the fallback, count as errors and open the breaker', async () => {
  const { engine, guard, work } = drilled([BREAKER], ERROR);
  expect(await guard()).toBeInstanceOf(InjectedError);
  expect(await guard()).toBeInstanceOf(InjectedError);
  expect(await guard()).toBeInstanceOf(RefusedError);
  expect(work).not.toHaveBeenCalled();
  expect(engine.drain()).toMatchObject({
    resources: [{ admitted: 2, errors: 2, refused: 1, inFlight: 0 }],
    breakers: [{ state: 'open', opened: 1 }],
    drill: { id: 'd', calls: 2, injected: 2 },
  });
});

test('other resources, checks and health probes are left alone', async () => {
  const { guard, check, enter } = drilled([], ERROR);
  expect(await guard({}, 'other')).toBe('done');
  expect(enter({}, 'other').allowed).toBe(true);
  expect(check().allowed).toBe(true);
  expect(enter({}, 'api', { probe: true }).allowed).toBe(true);
});

test('the share picks the calls, and jitter spreads their delay both ways', async () => {
  const fault = { ...SLOW, jitter: '1s' };
  const { clock, engine, guard, work } = drilled([], fault, { share: '25%' });
  dice(0.25, 0.24, 0, 0, 0.75);
  for (let i = 0; i < 3; i++) void guard();
  const done = [];
  for (const ms of [999, 1, 1_499, 1]) done.push((await clock.run(ms), work.mock.calls.length));
  expect(done).toEqual([1, 2, 2, 3]);
  expect(engine.drain().drill).toMatchObject({ calls: 3, injected: 2 });
});

test('a delay runs under the timeout, which frees its slot and spares the dependency', async () => {
  const { clock, guard, work, traffic } = drilled([BREAKER, ONE_SLOT], SLOW);
  const slow = guard();
  expect(await guard()).toMatchObject({ reason: 'concurrency' });
  await clock.run(1_000);
  expect(await slow).toBeInstanceOf(TimeoutError);
  expect(traffic()).toMatchObject({ errors: 1, inFlight: 0 });
  await clock.run(5_000);
  expect(work).not.toHaveBeenCalled();
});

test.each(['guard', 'enter'])('a caller leaves a delay of %s at once, and no slot', async (way) => {
  const { engine, guard, traffic, stop, enter } = drilled([ONE_SLOT], SLOW);
  const leaving = new AbortController();
  const { signal } = leaving;
  const answer = way === 'guard' ? guard({ signal }) : engine.enter('api', {}, { signal });
  leaving.abort();
  expect(await answer).toMatchObject(
    way === 'guard' ? { name: 'AbortError' } : { allowed: false, reason: 'aborted' },
  );
  expect(traffic()).toMatchObject({ admitted: 1, errors: 0, refused: 0, inFlight: 0 });
  stop();
  expect(enter().allowed).toBe(true);
});

test('enter gives a failed permit, or a late one whose delay counts as its latency', async () => {
  const failing = drilled([ONE_SLOT], ERROR);
  expect(failing.enter()).toMatchObject({ allowed: false, reason: 'injected' });
  expect(failing.traffic()).toMatchObject({ admitted: 1, errors: 1, refused: 0, inFlight: 0 });

  const { clock, engine, traffic } = drilled([BREAKER], SLOW);
  const late = engine.enter('api');
  await clock.run(2_000);
  (await late).settle('success');
  expect(traffic()).toMatchObject({ errors: 1, inFlight: 0 });
});

test.each([
  ['is stopped', ({ stop }) => stop()],
  ['loses its server', ({ engine }) => engine.drills.unwatched()],
  ['is closed', ({ engine }) => engine.close()],
])('delayed calls go on when the instance %s, and the last faults are reported', async (_, end) => {
  const drill = drilled([], SLOW);
  const waiting = drill.guard();
  end(drill);
  expect([await waiting, await drill.guard()]).toEqual(['done', 'done']);
  expect(drill.engine.drain().drill).toMatchObject({ calls: 1, injected: 1 });
  expect(drill.engine.drain().drill).toBeUndefined();
});

test('nothing is injected unless the server vouches, nor past the expiry if it does', async () => {
  const { clock, engine, guard } = drilled([], ERROR, { watched: false });
  const injects = async () => (await guard()) !== 'done';
  expect(await injects()).toBe(false);
  engine.drills.watched();
  clock.advance(DRILL_WATCH_MS - 1);
  expect(await injects()).toBe(true);
  clock.advance(1);
  expect(await injects()).toBe(false);
  engine.drills.watched(clock.wall() + 3_600_000);
  clock.advance(60_000 - DRILL_WATCH_MS - 1);
  expect(await injects()).toBe(true);
  clock.advance(1);
  expect(await injects()).toBe(false);
  expect(engine.injector).toBeUndefined();
});
