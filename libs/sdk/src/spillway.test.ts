import { describe, expect, it } from 'vitest';
import { admitted, openSpillway, rate } from '../test/fake-server';
import { PolicyError, RefusedError, Spillway } from './index';

const connected = { url: 'http://127.0.0.1:1', token: 't', service: 'orders' };

describe('options', () => {
  it.each([
    [{}, /url: or "policy" is required/],
    [{ ...connected, url: undefined }, /url: is required with "token"/],
    [{ ...connected, token: undefined }, /token: is required with "url"/],
    [{ ...connected, token: 'two words' }, /token: must be a token/],
    [{ ...connected, service: undefined }, /service: is required/],
    [{ ...connected, service: '../etc' }, /service: must be 1 to 100 letters/],
    [{ ...connected, url: 'localhost:7480' }, /url: must be an http/],
    [{ ...connected, enviroment: 'prod' }, /did you mean "environment"/],
    [{ ...connected, labels: { zone: 1 } }, /labels.zone/],
    [{ ...connected, redis: {} }, /redis: must be a URL or an ioredis client/],
    [{ ...connected, redis: 'mysql://127.0.0.1' }, /redis/i],
    [{ ...connected, logger: {} }, /logger: must have a warn method/],
    [{ ...connected, timing: { readyMs: NaN } }, /timing.readyMs/],
    [{ policy: {}, ipv6Prefix: 129 }, /ipv6Prefix/],
  ])('refuses %j', (options, message) => {
    expect(() => new Spillway(options)).toThrow(TypeError);
    expect(() => new Spillway(options)).toThrow(message);
  });

  it('names the field of a bad policy', () => {
    const open = () => new Spillway({ policy: { rules: [rate(1, { per: 5 })] } });
    expect(open).toThrow(PolicyError);
    expect(open).toThrow('rules[0].per');
  });
});

describe('standalone', () => {
  it('decides at once, with the labels of the instance', async () => {
    const policy = { rules: [rate(1, { match: { zone: 'a' }, scope: 'cluster' })] };
    const spillway = openSpillway({ policy, labels: { zone: 'a' } });
    await spillway.ready();
    expect(spillway.check('work')).toMatchObject({ allowed: true, rule: 'limit', remaining: 0 });
    expect(spillway.check('work')).toMatchObject({ allowed: false, reason: 'rate' });
    expect(spillway.status()).toMatchObject({ source: 'local', connected: false });
    expect(await admitted(openSpillway({ policy, labels: { zone: 'b' } }), 3)).toBe(3);
  });

  it('guards a call, and hands out permits', async () => {
    const spillway = openSpillway({
      policy: { rules: [{ name: 'one', kind: 'concurrency', limit: 1 }] },
    });
    const permit = await spillway.enter('work');
    await expect(spillway.guard('work', () => 1)).rejects.toThrow(RefusedError);
    expect(await spillway.guard('work', () => 1, { fallback: () => 2 })).toBe(2);
    permit.settle('success');
    expect(await spillway.guard('work', () => 1)).toBe(1);
  });

  it('keeps what was spent across an update, and everything after a bad one', async () => {
    const spillway = openSpillway({ policy: { rules: [rate(5)] } });
    expect(await admitted(spillway, 9)).toBe(5);
    spillway.update({ rules: [rate(8)] });
    expect(() => spillway.update({ rules: [rate(-1)] })).toThrow(PolicyError);
    expect(await admitted(spillway, 9)).toBe(3);
    expect(spillway.status().revision).toBe(1);
  });

  it('is not changed by later edits to the policy object', async () => {
    const rule = { ...rate(1), limit: 1 };
    const policy = { rules: [rule] };
    const spillway = openSpillway({ policy });
    rule.limit = 3;
    expect(await admitted(spillway, 9)).toBe(1);
    spillway.update(policy);
    expect(await admitted(spillway, 9)).toBe(2);
  });

  it('carries on past listeners and a logger that throw', async () => {
    const said = [];
    const warn = (message) => {
      said.push(message);
      throw new Error('logger');
    };
    const spillway = openSpillway({ policy: {}, logger: { warn } });
    const revisions = [];
    spillway.on('snapshot', () => {
      throw new Error('thrown');
    });
    spillway.on('snapshot', () => Promise.reject(new Error('rejected')));
    const off = spillway.on('snapshot', ({ revision }) => revisions.push(revision));
    spillway.update({});
    off();
    spillway.update({});
    expect(revisions).toEqual([1]);
    await expect.poll(() => said.join()).toMatch(/thrown.*rejected/);
    expect(() => spillway.on('snapshots', () => {})).toThrow('no "snapshots" event');
  });

  it('refuses queued calls when it closes', async () => {
    const spillway = openSpillway({
      policy: { rules: [{ name: 'one', kind: 'concurrency', limit: 1, queue: { maxWait: '1h' } }] },
    });
    spillway.enter('work');
    const waiting = spillway.enter('work');
    await spillway.close();
    expect((await waiting).allowed).toBe(false);
  });
});
