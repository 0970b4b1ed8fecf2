import Fastify from 'fastify';
import { expect, test } from 'vitest';
import { createLogger, logRequests, nestLogger } from './logger';

function capture() {
  const lines = [];
  return {
    lines,
    logger: createLogger('debug', { write: (line) => lines.push(JSON.parse(line)) }),
  };
}

test('a request is logged without its headers, query or body', async () => {
  const { lines, logger } = capture();
  const fastify = Fastify();
  logRequests(fastify, logger);
  const headers = { authorization: 'Bearer hunter2', cookie: 'a=hunter2' };
  await fastify.inject({ method: 'POST', url: '/a?b=hunter2', headers, body: { c: 'hunter2' } });
  expect(lines).toMatchObject([{ level: 'info', method: 'POST', path: '/a', status: 404 }]);
  expect(JSON.stringify(lines)).not.toContain('hunter2');
});

test('an error is logged without the fields that a driver attached', () => {
  const { lines, logger } = capture();
  const error = Object.assign(new Error('refused'), { command: { args: ['AUTH', 'hunter2'] } });
  nestLogger(logger).error(error, undefined, 'Bus');
  expect(lines).toMatchObject([{ level: 'error', context: 'Bus', msg: 'refused' }]);
  expect(JSON.stringify(lines)).not.toContain('hunter2');
});
