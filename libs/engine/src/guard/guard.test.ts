import { expect, it } from 'vitest';
import { rig } from '../../test/rig';
import { RefusedError, TimeoutError } from './errors';

const oneSlot = { kind: 'concurrency', limit: 1 };
const boom = new Error('boom');
const fail = () => {
  throw boom;
};

it.each([[[oneSlot]], [[{ kind: 'breaker' }]], [[oneSlot, { kind: 'breaker', timeout: '1s' }]]])(
  'settles once and frees its slot however the call ends (%#)',
  async (rules) => {
    const { engine } = rig(rules);
    await expect(engine.guard('db', () => 1)).resolves.toBe(1);
    await expect(engine.guard('db', fail)).rejects.toBe(boom);
    await expect(engine.guard('db', async () => fail(), { fallback: (e) => e })).resolves.toBe(
      boom,
    );
    await expect(engine.guard('db', () => 1, { classify: fail })).rejects.toBe(boom);
    await expect(engine.guard('db', () => 503, { classify: () => 'failure' })).resolves.toBe(503);
    await expect(engine.guard('db', fail, { classify: () => 'ignored' })).rejects.toBe(boom);
    await expect(engine.guard('db', fail, { signal: AbortSignal.abort() })).rejects.toBe(boom);
    await expect(engine.guard('db', () => 1, { cost: -1 })).rejects.toThrow(RangeError);
    expect(engine.drain().resources).toMatchObject([
      { resource: 'db', direction: 'outbound', admitted: 7, refused: 0, errors: 3, inFlight: 0 },
    ]);
  },
);

it('does not run a refused call', async () => {
  const { engine } = rig([{ limit: 0, per: '1s' }]);
  const error = await engine.guard('db', fail).catch((error) => error);
  expect(error).toBeInstanceOf(RefusedError);
  expect(error).toMatchObject({ rule: 'r0', reason: 'rate', resource: 'db' });
  await expect(engine.guard('db', fail, { fallback: () => 'later' })).resolves.toBe('later');
});

it('answers at the timeout, aborts the work, and holds the slot until the work ends', async () => {
  const { engine, clock, enter } = rig([oneSlot, { kind: 'breaker', timeout: '500ms' }]);
  let context, finish, answer;
  const work = (given) => ((context = given), new Promise((resolve) => (finish = resolve)));
  void engine.guard('db', work, { fallback: (error) => error }).then((value) => (answer = value));
  await clock.run(499);
  expect(answer).toBeUndefined();
  await clock.run(1);
  expect(answer).toBeInstanceOf(TimeoutError);
  expect(context.signal.reason).toBe(answer);
  expect(enter().reason).toBe('concurrency');
  finish('late');
  await clock.run(0);
  expect(engine.drain().resources[0]).toMatchObject({ admitted: 1, errors: 1, inFlight: 0 });
  expect(enter().allowed).toBe(true);
});

it('times out each of many calls at its own moment', async () => {
  const { engine, clock } = rig([{ kind: 'breaker', timeout: '100ms' }]);
  const ended: string[] = [];
  for (const takesMs of [500, 20, 500, 99]) {
    void engine
      .guard('db', () => new Promise((done) => clock.after(takesMs, () => done('done'))), {
        fallback: () => 'timeout',
      })
      .then((how) => ended.push(`${how} @${clock.now()}`));
    await clock.run(10);
  }
  await clock.run(1_000);
  expect(ended).toEqual(['done @30', 'timeout @100', 'timeout @120', 'done @129']);
});

it("counts the caller's own timeout as a failure, and lets `classify` excuse a breaker's", async () => {
  const { engine, clock } = rig([{ kind: 'breaker', timeout: '100ms' }]);
  const signal = AbortSignal.abort(new DOMException('late', 'TimeoutError'));
  await engine.guard('own', fail, { signal, fallback: () => 0 });
  void engine.guard('excused', () => new Promise(() => {}), {
    classify: () => 'ignored',
    fallback: () => 0,
  });
  await clock.run(100);
  expect(engine.drain().resources.map(({ errors }) => errors)).toEqual([1, 0]);
});

it('opens, probes and closes a lone breaker, and still meets rules found by attribute', async () => {
  const blocked = { kind: 'access', action: 'deny', match: { tier: 'banned' } };
  const { engine, clock } = rig([{ kind: 'breaker', minimumCalls: 2, probes: 1 }, blocked]);
  const call = (work, attributes?) =>
    engine.guard('db', work, { attributes, fallback: (error) => error.reason ?? 'failed' });
  const answers = [
    await call(() => 'ok', { tier: 'banned' }),
    await call(() => 'ok'),
    await call(fail),
  ];
  answers.push(await call(() => 'ok'));
  clock.advance(5_000);
  answers.push(await call(() => 'ok'), await call(() => 'ok'));
  expect(answers).toEqual(['access', 'ok', 'failed', 'breaker', 'ok', 'ok']);
  expect(engine.drain().resources).toMatchObject([
    { admitted: 4, refused: 2, errors: 1, inFlight: 0 },
  ]);
});
