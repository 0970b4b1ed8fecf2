import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { Spillway } from '../spillway';
import { protect as protectFetch } from './fetch';
import { permitOf, protect } from './node';

/** Serves on loopback, and answers with what `handle` makes of the request's permit. */
async function service(policy, handle) {
  const spillway = new Spillway({ policy });
  const admit = protect(spillway, {
    attributes: ({ headers }) => ({ user: headers.user as string }),
  });
  const server = createServer((request, response) =>
    admit(request, response, async () => {
      response.end(await handle(spillway, permitOf(spillway, request), request));
    }),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

it("carries a user's group to a service that trusts its caller, and never a client's own claim", async () => {
  const stockTrusting = (ip) =>
    service(
      {
        features: { index: 'old' },
        experiments: [{ name: 'search', share: '0%', features: { index: 'new' } }],
        baggage: { trust: { ip } },
      },
      (spillway, permit, { headers }) => `${spillway.feature('index', permit)} ${headers.baggage}`,
    );
  const stocks = {
    trusting: await stockTrusting('127.0.0.0/8'),
    wary: await stockTrusting('10.0.0.0/8'),
  };
  const edge = await service(
    { experiments: [{ name: 'search', share: '0%', force: { treatment: { user: 'tess' } } }] },
    async (spillway, permit, { url, headers: { baggage } }) => {
      const send = protectFetch(spillway, { internal: Object.values(stocks) });
      return (
        await send(`http://${stocks[url.slice(1)]}/`, { permit, headers: { baggage } })
      ).text();
    },
  );
  const ask = async (path, headers) => (await fetch(`http://${edge}/${path}`, { headers })).text();

  const tess = { user: 'tess', baggage: 'trace=7' };
  expect(await ask('trusting', tess)).toBe('new trace=7,spillway.search=treatment');
  expect(await ask('wary', tess)).toBe('old trace=7,spillway.search=treatment');
  expect(await ask('trusting', { baggage: 'spillway.search=treatment,trace=8' })).toBe(
    'old trace=8',
  );
});
