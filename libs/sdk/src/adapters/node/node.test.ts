import { createServer } from 'node:http';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openSpillway } from '../../../test/fake-server';
import { clientOf, listen } from '../../../test/served';
import { protect } from './index';

it("prints a hook's error and answers 500, without calling the handler", async () => {
  const print = vi.spyOn(console, 'error').mockReturnValue();
  onTestFinished(() => print.mockRestore());
  const admit = protect(openSpillway({ policy: {} }), { attributes: () => JSON.parse('{') });
  const server = createServer((request, response) =>
    admit(request, response, () => response.end()),
  );
  expect(await clientOf(await listen(server)).statuses('/')).toEqual([500]);
  expect(print).toHaveBeenCalledWith(expect.any(SyntaxError));
});

it('charges a request to the SLA once, though its handler checks a limit of its own', async () => {
  const overrides = { burstMultiple: 1, rules: { 'sla.rate': { limit: 0 } } };
  const sla = { template: 'standard', dailyQps: 1, peakQps: 1, overrides };
  const login = { name: 'login', kind: 'rate', match: { resource: 'login' }, limit: 1, per: '1h' };
  const spillway = openSpillway({ policy: { sla, rules: [login] } });
  expect(await spillway.check('login')).toMatchObject({ allowed: false, rule: 'sla.rate' });
  protect(spillway);
  expect(await spillway.check('login')).toMatchObject({ allowed: true, rule: 'login' });
  expect(await spillway.check('login')).toMatchObject({ allowed: false, rule: 'login' });
  expect((await spillway.check('job', {}, { direction: 'inbound' })).rule).toBe('sla.rate');
});

it('gives an ambiguous target one reading, and keeps it as it was sent', async () => {
  const admit = protect(openSpillway({ policy: {} }));
  const server = createServer((request, response) =>
    admit(request, response, () => response.end(`${request.url} ${request.originalUrl}`)),
  );
  const { call } = clientOf(await listen(server));
  expect((await call('http://shop.test/a/../b?c')).body).toBe('/b?c http://shop.test/a/../b?c');
  expect((await call('/A//b/?c=../')).body).toBe('/A//b/?c=../ undefined');
});
