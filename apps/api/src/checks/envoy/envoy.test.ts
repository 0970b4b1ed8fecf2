import { importEnvoy } from '@spillway/importers';
import { envoyClient } from '@spillway/testbed';
import { status } from '@grpc/grpc-js';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { awayFromMidnight, descriptor, inTurn } from '../../../test/checks';
import { useServer } from '../../../test/databases';
import { servicePath } from '../../../test/server';
import { Counters } from '../../counters/counters';

const api = useServer('embedded', { grpcPort: 0 });

const daily = (count, more = '') =>
  `rate_limit: { unit: day, requests_per_unit: ${count}, ${more} }`;
const CONFIG = `
domain: shop
descriptors:
  - { key: file, ${daily(11)} }
  - { key: file, value: 'img/*', ${daily(12)} }
  - { key: file, value: '*.png', ${daily(13)} }
  - { key: file, value: img/logo.png, ${daily(14)} }
  - { key: file, value: img/free.png }
  - { key: file, value: img/all.png, rate_limit: { unlimited: true } }
  - { key: plan, value: gold, ${daily(21)}, descriptors: [{ key: user, value: ann, ${daily(22)} }] }
  - { key: plan, descriptors: [{ key: user, ${daily(23)} }, { key: plan, value: b, ${daily(24)} }] }
  - { key: each, value: 'a*', ${daily(2)} }
  - { key: pool, value: 'a*', share_threshold: true, descriptors: [{ key: user, ${daily(2)} }] }
  - { key: blocked, ${daily(0)} }
  - { key: watched, shadow_mode: true, ${daily(1)} }
  - { key: user, ${daily(3)} }
  - { key: site, ${daily(10)} }
  - { key: basic, ${daily(1, 'name: basic')} }
  - { key: paid, value: 'yes', ${daily(5, 'replaces: [{ name: basic }]')} }
  - { key: staff, rate_limit: { unlimited: true, replaces: [{ name: basic }] } }
  - { key: model, quota_mode: true, ${daily(1)} }
  - { key: slow, value: month, rate_limit: { unit: Month, requests_per_unit: 1 } }
  - { key: slow, value: year, rate_limit: { unit: YEAR, requests_per_unit: 1 } }
`;

let client, token;
beforeAll(async () => {
  const { policy } = importEnvoy([{ name: 'shop.yaml', text: CONFIG }]);
  await api.call('PUT', `${servicePath('shop', 'prod')}/policy`, { body: policy });
  ({ token } = await api.createToken({ name: 'envoy', role: 'sdk', environment: 'prod' }));
  client = envoyClient(api.grpcAddress);
  await awayFromMidnight();
  return () => client.close();
});

const send = (request, as = token) => client.shouldRateLimit({ domain: 'shop', ...request }, as);
const ask = (...texts) => send({ descriptors: texts.map((text) => descriptor(text)) });
const code = async (...texts) => (await ask(...texts)).overall_code;
const json = (body) => api.call('POST', '/json', { token, body });

test.each([
  ['file=img/logo.png', 14],
  ['file=img/other.png', 12],
  ['file=other.png', 13],
  ['file=IMG/logo.gif', 11],
  ['file=', 11],
  ['file=img/free.png', undefined],
  ['file=img/all.png', undefined],
  ['FILE=a', undefined],
  ['plan=gold', 21],
  ['plan=gold,user=ann', 22],
  ['plan=gold,user=bob', undefined],
  ['plan=tin', undefined],
  ['plan=tin,user=ann', 23],
  ['plan=a,plan=b', 24],
  ['plan=b,plan=a', undefined],
  ['user=ann,plan=gold', undefined],
  ['plan=gold,user=ann,more=1', undefined],
])('%s meets the limit %s', async (text, limit) => {
  const { overall_code, statuses } = await ask(text);
  expect([overall_code, statuses[0].current_limit?.requests_per_unit]).toEqual(['OK', limit]);
});

test('a status has the limit, the remainder and the time to the end of the window', async () => {
  const answers = await inTurn(4, () => ask('user=status'));
  const leftS = 86_400 - ((Date.now() / 1_000) % 86_400);
  expect(
    answers.map((a) => [a.overall_code, a.statuses[0].code, a.statuses[0].limit_remaining]),
  ).toEqual([
    ['OK', 'OK', 2],
    ['OK', 'OK', 1],
    ['OK', 'OK', 0],
    ['OVER_LIMIT', 'OVER_LIMIT', 0],
  ]);
  const [last] = answers[3].statuses;
  expect(last.current_limit).toEqual({ name: 'user', requests_per_unit: 3, unit: 'DAY' });
  expect(Math.abs(last.duration_until_reset.seconds - leftS)).toBeLessThan(20);
  const { statuses } = await ask('slow=month', 'slow=year', 'blocked=x');
  expect(statuses.map((s) => s.current_limit.unit)).toEqual(['MONTH', 'YEAR', 'DAY']);
  expect(statuses[2]).toMatchObject({ code: 'OVER_LIMIT', limit_remaining: 0 });
});

test('each value has its own counter, unless its threshold is shared', async () => {
  const codes = [];
  for (const value of ['a1', 'a2', 'a3']) {
    codes.push([await code(`each=${value}`), await code(`pool=${value},user=ann`)]);
  }
  expect(codes.flat()).toEqual(['OK', 'OK', 'OK', 'OK', 'OK', 'OVER_LIMIT']);
  expect(await code('pool=a1,user=bob')).toBe('OK');
});

test('a refused request is charged under none of its descriptors', async () => {
  const answers = await inTurn(8, () => ask('user=greedy', 'site=one'));
  expect(answers.at(-1)).toMatchObject({
    overall_code: 'OVER_LIMIT',
    statuses: [{ code: 'OVER_LIMIT' }, { code: 'OK' }],
  });
  expect((await ask('site=one')).statuses[0].limit_remaining).toBe(6);
});

test('replaces drops the named limit from that request only', async () => {
  expect(await inTurn(2, () => code('basic=x', 'paid=yes'))).toEqual(['OK', 'OK']);
  expect((await ask('staff=x', 'basic=x')).statuses[1].current_limit).toBeNull();
  expect(await inTurn(2, () => code('basic=x', 'paid=no'))).toEqual(['OK', 'OVER_LIMIT']);
});

test('in quota mode a request is over the limit only when every such descriptor is', async () => {
  await ask('model=a');
  expect(await code('model=c', 'blocked=x')).toBe('OVER_LIMIT');
  expect(await ask('model=a', 'model=b')).toMatchObject({
    overall_code: 'OK',
    statuses: [{ code: 'OVER_LIMIT' }, { code: 'OK' }],
  });
  expect(await code('model=a', 'model=b', 'file=a')).toBe('OVER_LIMIT');
});

test("a descriptor's own limit takes the place of the configured one", async () => {
  const own = async (text, requests_per_unit) => {
    const limit = { requests_per_unit, unit: 'DAY' };
    const [first] = (await send({ descriptors: [descriptor(text, { limit })] })).statuses;
    return `${first.code} ${first.limit_remaining}/${first.current_limit.requests_per_unit}`;
  };
  expect(await inTurn(2, () => own('blocked=a', 1))).toEqual(['OK 0/1', 'OVER_LIMIT 0/1']);
  expect(await own('blocked=a', 5)).toBe('OK 3/5');
  expect(await own('unknown=a', 1)).toBe('OK 0/1');
  expect(await own('unknown=b', 0)).toBe('OVER_LIMIT 0/0');
  const noUnit = [descriptor('a=b', { limit: { requests_per_unit: 1 } })];
  await expect(send({ descriptors: noUnit })).rejects.toMatchObject({
    code: status.INVALID_ARGUMENT,
  });
});

test('hits_addend is the cost: 0 means 1 on the request, and only looks on a descriptor', async () => {
  const left = async (hits_addend) =>
    (await send({ descriptors: [descriptor('site=hits')], hits_addend })).statuses[0]
      .limit_remaining;
  expect([await left(0), await left(4)]).toEqual([9, 5]);
  const own = async (hitsAddend) => {
    const descriptors = [descriptor('site=hits', { hitsAddend })];
    const { status, body } = await json({ domain: 'shop', hits_addend: 4, descriptors });
    return `${status} ${body.statuses[0].limitRemaining}`;
  };
  expect([await own(0), await own('2'), await own(4), await own(3)]).toEqual([
    '200 5',
    '200 3',
    '429 3',
    '200 0',
  ]);
});

test("a descriptor's hits_addend is read from the wire", async () => {
  // It is newer than the client's proto files: field 3, a message whose field 1 is the number.
  const field = (id, bytes) => [id * 8 + 2, bytes.length, ...bytes];
  const text = (id, value) => field(id, Buffer.from(value));
  const left = async (amount) => {
    const entry = field(1, [...text(1, 'site'), ...text(2, 'wire')]);
    const bytes = [...text(1, 'shop'), ...field(2, [...entry, ...field(3, amount)])];
    return (await client.shouldRateLimit(Buffer.from(bytes), token)).statuses[0].limit_remaining;
  };
  expect([await left([8, 4]), await left([]), await left([])]).toEqual([6, 6, 6]);
});

test('is_negative_hits neither charges nor hands back', async () => {
  const left = async (rest) => {
    const descriptors = [descriptor('site=negative', { hits_addend: 4, ...rest })];
    return (await json({ domain: 'shop', descriptors })).body.statuses[0].limitRemaining;
  };
  expect([await left({}), await left({ is_negative_hits: true }), await left({})]).toEqual([
    6, 6, 2,
  ]);
});

test('counters in the server miss no deadline, however slow the machine', async () => {
  await inTurn(2, () => ask('user=stalled'));
  const store = api.get(Counters).storeOf({ environment: 'prod', service: 'shop' });
  const exchange = store.exchange.bind(store);
  const stalled = vi.spyOn(store, 'exchange').mockImplementation((requests) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
    return exchange(requests);
  });
  onTestFinished(() => stalled.mockRestore());
  expect(await inTurn(2, () => code('user=stalled'))).toEqual(['OK', 'OVER_LIMIT']);
  expect(stalled).toHaveBeenCalled();
});

test('/json speaks proto3 JSON, on the same counters', async () => {
  await ask('each=a-json');
  const body = { domain: 'shop', descriptors: [descriptor('each=a-json', { limit: null })] };
  expect(await json(body)).toMatchObject({
    status: 200,
    body: {
      overallCode: 'OK',
      statuses: [
        {
          code: 'OK',
          currentLimit: { requestsPerUnit: 2, unit: 'DAY' },
          durationUntilReset: expect.stringMatching(/^\d+s$/),
        },
      ],
    },
  });
  expect(await json(body)).toMatchObject({ status: 429, body: { overallCode: 'OVER_LIMIT' } });
  for (const bad of [{ ...body, domain: '' }, { domain: 'shop' }, { ...body, domian: 1 }, '{']) {
    expect((await json(bad)).status).toBe(400);
  }
});

test('an unknown domain is OK, and a faulty request or caller is an error', async () => {
  const descriptors = [descriptor('blocked=x')];
  const tokenFor = async (terms) =>
    (await api.createToken({ name: 'x', role: 'sdk', ...terms })).token;
  expect((await send({ domain: 'no such/domain', descriptors })).overall_code).toBe('OK');
  // A token without an environment is for the default one, which has no such service.
  expect((await send({ descriptors }, await tokenFor({}))).overall_code).toBe('OK');
  for (const [request, as, expected] of [
    [{ domain: '', descriptors }, token, status.INVALID_ARGUMENT],
    [{}, token, status.INVALID_ARGUMENT],
    [{ descriptors: Array(101).fill(descriptors[0]) }, token, status.INVALID_ARGUMENT],
    [{ descriptors: [descriptor(`a=${'x'.repeat(70_000)}`)] }, token, status.RESOURCE_EXHAUSTED],
    [{ descriptors }, '', status.UNAUTHENTICATED],
    [{ descriptors }, 'wrong', status.UNAUTHENTICATED],
    [{ descriptors }, await tokenFor({ service: 'other' }), status.PERMISSION_DENIED],
    [{ descriptors }, await tokenFor({ role: 'viewer' }), status.PERMISSION_DENIED],
  ]) {
    await expect(send(request, as)).rejects.toMatchObject({ code: expected });
  }
});

test('shadow mode answers OK and counts, and the traffic is reported without an instance', async () => {
  expect(await inTurn(3, () => code('watched=x'))).toEqual(['OK', 'OK', 'OK']);
  const read = async (path) => (await api.call('GET', servicePath('shop', 'prod') + path)).body;
  const shadowed = async () =>
    (await read('/rules/watched/metrics?range=60s')).points.reduce((sum, p) => sum + p.shadowed, 0);
  await expect.poll(shadowed).toBe(2);
  expect((await read('/metrics?resource=watched&range=60s')).summary).toMatchObject({
    admitted: 3,
    refused: 0,
    p99Ms: null,
  });
  expect(await read('/status')).toMatchObject({ instances: 0, endpoints: 1 });
});
