import { once } from 'node:events';
import { expect } from 'vitest';
import { clientOf, listen, watchedSpillway } from '../served';
import { messageOf, type Stack } from '../stacks';

export const as = (user, path = '/') => [path, { headers: { 'x-user': user } }];
export const userOf = (request) => ({ user: messageOf(request).headers['x-user'] });
export const queryOf = (request) =>
  Object.fromEntries(new URL(messageOf(request).url, 'http://localhost').searchParams);

/** `/hold/:id` stays open until the test ends it, and `/hold/late` waits for its client to leave. */
export const serveOn =
  (stack: Stack) =>
  async (rules, options = {}, { settings, ...more } = {}) => {
    const { spillway, resources } = watchedSpillway(rules, settings);
    const reached = [];
    const held = new Map();
    const before = async ({ url, socket }) => {
      if (url === '/hold/late') await once(socket, 'close');
    };
    const handle = async (route, params, request) => {
      reached.push({ route, request });
      if (route === '/throw') JSON.parse('{');
      if (route === '/hold/:id') await new Promise((resolve) => held.set(params.id, resolve));
      return Number(params?.code ?? 200);
    };
    const server = await stack.build({ spillway, options, before, handle, ...more });
    const arrived = [];
    server.on('request', (_request, response) => arrived.push(response));
    const client = clientOf(await listen(server));

    /** Gives a function with which the client leaves. */
    const start = async (path) => {
      const count = arrived.length;
      const request = client.open(path);
      await expect.poll(() => arrived.length, { interval: 2 }).toBe(count + 1);
      return async () => {
        request.destroy();
        await once(arrived[count], 'close');
        await new Promise(setImmediate);
      };
    };
    const freeSlots = async () => {
      const permits = [];
      while (permits.at(-1)?.allowed !== false) permits.push(await spillway.enter('count'));
      permits.forEach((permit) => permit.settle('ignored'));
      return permits.length - 1;
    };
    return { ...client, spillway, resources, reached, held, start, freeSlots };
  };
