// A service on the built SDK. It makes the same calls ten times a second and records the answers.
/* global AbortController */
import { readFileSync } from 'node:fs';
import { clearInterval, setInterval } from 'node:timers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Spillway } from '@spillway/sdk';
import { record } from './record.js';

const { options, bounded, phaseFile, workMs, workEvery, visitor, cold } = JSON.parse(
  process.argv[2],
);
const spillway = new Spillway(options);
await spillway.ready();
// Only a first start may wait for the server. Any later one has the cache.
while (cold && spillway.status().revision === 0) await sleep(20);

let ticks = 0;
const unanswered = new Set();

async function ask(...call) {
  const asked = { tick: ticks };
  unanswered.add(asked);
  const decision = await spillway.check(...call);
  unanswered.delete(asked);
  return decision;
}

async function offer(rule, made = 5) {
  const fromMs = Date.now();
  const missed = spillway.status().decidedWithoutStore;
  const decisions = await Promise.all(Array.from({ length: made }, () => ask(rule)));
  const admitted = decisions.filter(({ allowed }) => allowed).length;
  const withoutStore = spillway.status().decidedWithoutStore > missed;
  record('calls', { rule, made, admitted, withoutStore, fromMs, toMs: Date.now() + 1 });
}

async function spendFromFleet() {
  const fromMs = Date.now();
  const { allowed, limit, remaining } = await ask('fleet-budget');
  if (allowed) record('spent', { limit, remaining, fromMs, toMs: Date.now() + 1 });
}

const narrow = { admitted: 0, refused: 0, busy: false };

/** Reads the budget only between calls, since one that is under way has been charged. */
function readBudgetAndSpend() {
  if (narrow.busy) return undefined;
  const { limit, remaining } = spillway.check('budget', {}, { cost: 0 });
  const gauge = { limit, remaining, admitted: narrow.admitted, refused: narrow.refused };
  narrow.busy = true;
  void ask('narrow').then(({ allowed }) => {
    narrow[allowed ? 'admitted' : 'refused']++;
    narrow.busy = false;
  });
  return gauge;
}

async function work(resource, failed) {
  const beforeMs = process.uptime() * 1_000;
  const permit = spillway.enter(resource);
  const enteredMs = process.uptime() * 1_000;
  record('began', { resource });
  await sleep(workMs);
  const leastMs = process.uptime() * 1_000 - enteredMs;
  permit.settle(failed ? 'failure' : 'success');
  record('work', { resource, failed, leastMs, mostMs: process.uptime() * 1_000 - beforeMs });
}

/** A client that comes once, with resource names that nobody has used. */
async function visit() {
  const fromMs = Date.now();
  const client = new Spillway({ ...options, service: visitor, cacheDir: false });
  await client.ready();
  for (let name = 0; name < 50; name++) client.check(`page-${fromMs}-${name}`);
  await client.close();
  record('visit', { fromMs, toMs: Date.now() });
}

// State that no edit may reset: an open breaker, and a call that waits behind a held slot.
spillway.enter('tripped').settle('failure');
spillway.enter('line');
const leaving = new AbortController();
let queued = true;
void Promise.resolve(spillway.enter('line', {}, { signal: leaving.signal })).then(() => {
  queued = false;
});

let lastPhase;
let oneTimeKeys = 0;
const ticker = setInterval(() => {
  const phase = readFileSync(phaseFile, 'utf8');
  if (visitor && phase !== lastPhase && phase.startsWith('calm')) void visit();
  lastPhase = phase;
  for (const rule of bounded) void offer(rule);
  void spendFromFleet();
  for (let key = 0; key < 5; key++) void ask('keys', { user: `${process.pid}-${++oneTimeKeys}` });
  if (ticks % workEvery === 0) void work(phase, ticks % 7 === 0);

  const { source, revision, connected, storeDown } = spillway.status();
  const [oldest] = unanswered;
  record('tick', {
    ...{ source, revision, connected, storeDown, queued, oneTimeKeys, phase },
    denied: !spillway.check('denied').allowed,
    waitedTicks: ticks - (oldest?.tick ?? ticks),
    budget: readBudgetAndSpend(),
    breakerOpen: spillway.enter('tripped').reason === 'breaker',
  });
  ticks++;
}, 100);

// The service's own work ends, without `close()`. Nothing of the SDK may keep the process alive.
process.once('SIGUSR2', () => {
  clearInterval(ticker);
  leaving.abort();
});
