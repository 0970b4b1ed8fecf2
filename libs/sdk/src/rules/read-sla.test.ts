import { SHIPPED_TEMPLATES } from '@spillway/contracts';
import { tempDir } from '@spillway/testbed';
import { expect, it, onTestFinished } from 'vitest';
import { snapshotOf, startFakeServer } from '../../test/fake-server';
import { Spillway } from '../spillway';
import { readRules } from './read-rules';

const core = { template: 'core', dailyQps: 100, peakQps: 100 };
const custom = { ...core, template: 'ours', overrides: SHIPPED_TEMPLATES[0]!.terms };

function standalone(policy) {
  const spillway = new Spillway({ policy });
  onTestFinished(() => spillway.close());
  return spillway;
}

it('enforces a shipped template without a server, on inbound calls only', async () => {
  const spillway = standalone({ sla: core });
  expect(await spillway.check('api')).toMatchObject({ rule: 'sla.rate', limit: 300 });
  const permits = [];
  for (let i = 0; i < 61; i++) permits.push(await spillway.enter('api'));
  expect(permits.map(({ allowed }) => allowed).indexOf(false)).toBe(60);
  expect(permits[60].rule).toBe('sla.concurrency');
  expect(await spillway.guard('payments', () => 'paid')).toBe('paid');
});

it('breaks failing dependencies, but leaves one with its own breaker to that', async () => {
  const own = { name: 'own', kind: 'breaker', match: { resource: 'mail' }, minimumCalls: 1_000 };
  const spillway = standalone({ sla: core, rules: [own] });
  const calls = { payments: 0, mail: 0 };
  for (const resource of Object.keys(calls)) {
    const fail = () => Promise.reject(new Error(String(calls[resource]++)));
    for (let i = 0; i < 15; i++) await spillway.guard(resource, fail, { fallback: () => null });
  }
  expect(calls).toEqual({ payments: 10, mail: 15 });
});

it('says which templates it knows without a server, and keeps its rules', async () => {
  const spillway = standalone({ sla: custom });
  expect(() => spillway.update({ sla: { ...core, template: 'ours' } })).toThrow(
    'only version 1 of core, standard, background is known without a server',
  );
  expect(await spillway.check('api')).toMatchObject({ limit: 300 });
});

it("keeps a server's template, and a preset's patch to it, across a restart", async () => {
  const presets = [{ name: 'light', level: 1, rules: { 'sla.rate': { limit: 0 } } }];
  const patch = { degradation: { preset: 'light', level: 1, automatic: false } };
  const live = [{ id: '1', kind: 'degradation', owner: 'me', reason: 'test', patch, sinceMs: 0 }];
  const server = await startFakeServer(
    snapshotOf(1, [], { policy: { sla: custom, presets }, live }),
  );
  const cacheDir = tempDir();
  const first = server.connect({ cacheDir });
  await first.ready();
  await first.close();
  server.down();
  const second = server.connect({ cacheDir });
  expect(second.status().source).toBe('cache');
  expect(await second.check('api')).toMatchObject({ allowed: false, rule: 'sla.rate' });
});

it('keeps the last SLA when a newer server sends one that it cannot read', () => {
  const { policy } = readRules({ sla: custom }, undefined);
  const next = readRules({ sla: { ...custom, dailyQps: 1, region: 'eu' } }, policy);
  expect(next).toMatchObject({ policy: { sla: custom }, skipped: [{ rule: '(sla)' }] });
  expect(() => readRules({ sla: { ...core, template: 'ours' } }, policy)).toThrow('terms');
});
