import { createServer } from 'node:http';
import { context, propagation, trace } from '@opentelemetry/api';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { openSpillway, rate } from '../../test/fake-server';
import { clientOf, listen } from '../../test/served';
import { stacks } from '../../test/stacks';
import { as, userOf } from '../../test/suite/app';
import { traceDecisions } from '.';
import { protect } from '../adapters/fetch';

const exporter = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
const tracer = provider.getTracer('test');
beforeAll(() => provider.register());
beforeEach(() => exporter.reset());
afterAll(() => [trace, context, propagation].forEach((api) => api.disable()));

function traced(...rules) {
  const spillway = openSpillway({ policy: { rules } });
  traceDecisions(spillway);
  traceDecisions(spillway);
  return spillway;
}

async function inSpan(work) {
  const span = tracer.startSpan('work');
  await context.with(trace.setSpan(context.active(), span), work);
  span.end();
  return span;
}

const told = ({ events }) =>
  events.map(({ name, attributes }) =>
    [name, attributes['spillway.resource'], attributes['spillway.allowed']].join(' ').trim(),
  );

test('check stays a plain value, and a span keeps its first refusal but never a key', async () => {
  const spillway = traced(rate(1, { by: ['user'], match: { resource: 'login' } }));
  expect(spillway.check('outside').allowed).toBe(true);
  const span = await inSpan(() => {
    for (const name of ['login', 'login', 'other']) {
      expect(spillway.check(name, { user: 'secret-user' })).not.toBeInstanceOf(Promise);
    }
  });
  expect(span.attributes).toEqual({
    'spillway.resource': 'login',
    'spillway.allowed': false,
    'spillway.rule': 'limit',
    'spillway.reason': 'rate',
    'spillway.retry_after_ms': expect.any(Number),
  });
  expect(told(span)).toEqual(
    ['login true', 'login false', 'other true'].map((each) => `spillway.decision ${each}`),
  );
  expect(JSON.stringify(span.events)).not.toContain('secret');
});

test('guard tells of its own refusals and timeouts, not those of nested calls', async () => {
  const slow = { name: 'slow', kind: 'breaker', failureRate: '50%', timeout: '10ms' };
  const spillway = traced(
    { name: 'no', kind: 'access', action: 'deny', match: { resource: 'denied' } },
    { ...slow, match: { resource: 'hangs' } },
  );
  const span = await inSpan(async () => {
    const nested = (name, work) => spillway.guard('outer', () => spillway.guard(name, work));
    await expect(nested('denied', () => {})).rejects.toThrow('refused');
    await expect(nested('hangs', () => new Promise(() => {}))).rejects.toThrow('timeout');
    expect(await spillway.guard('denied', () => 1, { fallback: () => 2 })).toBe(2);
  });
  expect(told(span).map((each) => each.replace('spillway.', ''))).toEqual([
    ...['decision outer true', 'decision denied false'],
    ...['decision outer true', 'decision hangs true', 'timeout hangs'],
    'decision denied false',
  ]);
});

test('a call that waits annotates its own span, not that of the call that lets it in', async () => {
  const spillway = traced({ name: 'one', kind: 'concurrency', limit: 1, queue: { maxWait: '1m' } });
  const holder = await spillway.enter('job');
  const waiter = inSpan(() => spillway.guard('job', () => {}));
  expect(told(await inSpan(() => holder.settle('success')))).toEqual([]);
  expect(told(await waiter)).toEqual(['spillway.decision job true']);
});

test('fetch names the host, and nothing else of the address', async () => {
  const port = await listen(createServer((_request, response) => response.end()));
  const span = await inSpan(() => protect(traced())(`http://127.0.0.1:${port}/a?key=secret`));
  expect(span.attributes).toEqual({
    'spillway.resource': `127.0.0.1:${port}`,
    'spillway.allowed': true,
  });
});

test.each(stacks)('$name annotates the span of a request', async (stack) => {
  const spillway = traced(rate(1, { by: ['user'], onMissing: 'skip' }));
  // The second mount brings the key, so it is the one that refuses.
  const plan = { spillway, options: {}, onRoute: { attributes: userOf } };
  const server = await stack.build({ ...plan, before: async () => {}, handle: async () => 200 });
  const emit = server.emit.bind(server);
  server.emit = (name, ...args) => {
    if (name !== 'request') return emit(name, ...args);
    return tracer.startActiveSpan('request', (span) => {
      args[1].once('close', () => span.end());
      return emit(name, ...args);
    });
  };
  const { statuses } = clientOf(await listen(server));
  expect(await statuses(as('secret', '/login'), as('secret', '/login'))).toEqual([200, 429]);
  await expect.poll(() => exporter.getFinishedSpans().length).toBe(2);
  const spans = exporter
    .getFinishedSpans()
    .map(({ attributes, events }) => ({ attributes, events }));
  expect(spans.map(({ attributes }) => attributes)).toMatchObject([
    { 'spillway.allowed': true },
    { 'spillway.allowed': false, 'spillway.rule': 'limit' },
  ]);
  expect(JSON.stringify(spans)).not.toContain('secret');
});
