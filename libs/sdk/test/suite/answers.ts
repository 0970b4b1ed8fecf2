import { describe, expect, it } from 'vitest';
import { rate } from '../fake-server';
import type { Stack } from '../stacks';
import { serveOn } from './app';

export function testAnswers(stack: Stack) {
  const serve = serveOn(stack);

  describe('answers', () => {
    it('states the limit, and refuses with a problem', async () => {
      const { call } = await serve([rate(2)]);
      const first = await call('/');
      expect(first.headers['ratelimit-policy']).toBe('"limit";q=2;w=3600');
      expect(first.headers.ratelimit).toBe('"limit";r=1;t=1800');
      expect(first.headers['retry-after']).toBeUndefined();
      await call('/');
      const { status, headers, body } = await call('/');
      expect([status, headers['content-type']]).toEqual([429, 'application/problem+json']);
      expect(Number(headers['retry-after'])).toBeGreaterThan(1_700);
      expect(headers.ratelimit).toBe(`"limit";r=0;t=${headers['retry-after']}`);
      expect(JSON.parse(body)).toMatchObject({
        type: 'https://iana.org/assignments/http-problem-types#quota-exceeded',
        status: 429,
        'violated-policies': ['limit'],
      });
    });

    it.each([
      [{ kind: 'access', action: 'deny' }, 403, undefined],
      [{ kind: 'concurrency', limit: 0 }, 503, ['rule']],
    ])('answers %j with %i', async (rule, status, violated) => {
      const answer = await (await serve([{ name: 'rule', ...rule }])).call('/');
      expect(answer.status).toBe(status);
      expect(JSON.parse(answer.body)['violated-policies']).toEqual(violated);
      expect(answer.headers.ratelimit).toBeUndefined();
    });

    it('lets the application word a refusal, and leave out the headers', async () => {
      const onRefused = stack.refuseWith(({ decision }) => `no: ${decision.rule}`);
      const { call } = await serve([rate(1)], { onRefused, headers: false });
      expect((await call('/')).headers.ratelimit).toBeUndefined();
      const { status, body, headers } = await call('/');
      expect([status, body, 'retry-after' in headers]).toEqual([429, 'no: limit', true]);
    });

    it('still refuses when the refusal hook fails', async () => {
      const { call, reached } = await serve([rate(0)], { onRefused: () => Promise.reject() });
      expect([429, 500]).toContain((await call('/')).status);
      expect(reached).toEqual([]);
    });
  });
}
