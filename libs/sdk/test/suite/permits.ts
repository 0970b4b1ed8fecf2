import { connect } from 'node:net';
import { describe, expect, it } from 'vitest';
import { messageOf, type Stack } from '../stacks';
import { serveOn } from './app';

const soon = (read) => expect.poll(read, { interval: 2 });
const slots = (limit, more?) => ({ name: 'slots', kind: 'concurrency', limit, ...more });
const breaker = {
  name: 'breaker',
  kind: 'breaker',
  minimumCalls: 2,
  failureRate: '100%',
  openFor: '1h',
};

export function testPermits(stack: Stack) {
  const serve = serveOn(stack);

  describe('permits', () => {
    it('holds a slot until the response ends', async () => {
      const { start, held, statuses, freeSlots } = await serve([slots(1)]);
      await start('/hold/a');
      expect(await statuses('/')).toEqual([503]);
      held.get('a')();
      await soon(freeSlots).toBe(1);
      expect(await statuses('/throw', '/missing', '/')).toEqual([500, 404, 200]);
    });

    it('takes no slot for a client that left before admission', async () => {
      const { start, held, freeSlots } = await serve([slots(1)]);
      await (
        await start('/hold/late')
      )();
      expect([held.size, await freeSlots()]).toEqual([0, 1]);
    });

    it('drops a client that left while queued, and starts the next in turn', async () => {
      const { start, held } = await serve([slots(1, { queue: { maxWait: '1h', size: 2 } })]);
      await start('/hold/a');
      const leave = await start('/hold/b');
      await start('/hold/c');
      await leave();
      // The queue has room for this one only if b has left it.
      await start('/hold/d');
      held.get('a')();
      await soon(() => [...held.keys()]).toEqual(['a', 'c']);
      held.get('c')();
      await soon(() => [...held.keys()]).toEqual(['a', 'c', 'd']);
    });

    it('frees the slot once for a client that left after admission', async () => {
      const { start, held, freeSlots } = await serve([slots(2)]);
      await start('/hold/stays');
      await (
        await start('/hold/leaves')
      )();
      held.get('leaves')();
      expect(await freeSlots()).toBe(1);
    });

    it('frees the slots of pipelined requests whose connection closes', async () => {
      const { port, held, freeSlots } = await serve([slots(20)]);
      const socket = connect(port, '127.0.0.1');
      for (let i = 0; i < 15; i++)
        socket.write(`GET /hold/${i} HTTP/1.1\r\nHost: shop.test\r\n\r\n`);
      await soon(() => held.size).toBe(15);
      expect(await freeSlots()).toBe(5);
      socket.destroy();
      await soon(freeSlots).toBe(20);
    });

    it('counts a 5xx or a throw as a failure, and neither a 4xx nor a disconnect', async () => {
      const rule = (path) => ({ ...breaker, name: path.split('/')[1], match: { path } });
      const { start, held, statuses, call } = await serve(
        ['/status/:code', '/throw', '/hold/:id'].map(rule),
      );
      expect(await statuses('/throw', '/throw', '/throw')).toEqual([500, 500, 503]);
      expect(Number((await call('/throw')).headers['retry-after'])).toBeGreaterThan(3_500);
      expect(await statuses('/status/502', '/status/502', '/status/200')).toEqual([502, 502, 503]);

      const calm = await serve([rule('/status/:code')]);
      expect(await calm.statuses('/status/404', '/status/429', '/status/200')).toEqual([
        404, 429, 200,
      ]);
      for (const id of 'abc') await (await start(`/hold/${id}`))();
      expect([...held.keys()]).toEqual(['a', 'b', 'c']);
    });

    it('lets the application say what a failure is', async () => {
      const classify = (request) =>
        messageOf(request).url.endsWith('404') ? 'failure' : 'ignored';
      const { statuses } = await serve([{ ...breaker, match: { path: '/status/:code' } }], {
        classify,
      });
      const codes = [500, 500, 404, 404, 200];
      expect(await statuses(...codes.map((code) => `/status/${code}`))).toEqual([
        500, 500, 404, 404, 503,
      ]);
    });
  });
}
