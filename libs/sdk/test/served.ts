import { once } from 'node:events';
import { request, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { openSpillway } from './fake-server';

type Answer = { status: number; headers: IncomingHttpHeaders; body: string };

/** Gives the port of a server that stops with the test. */
export async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** A `Spillway` with `rules`, and the names that requests were given. */
export function watchedSpillway(rules: unknown[] = [], settings = {}) {
  const spillway = openSpillway({ policy: { rules }, ...settings });
  const resources: string[] = [];
  const enter = spillway.enter.bind(spillway);
  spillway.enter = (resource, ...rest) => {
    resources.push(resource);
    return enter(resource, ...rest);
  };
  return { spillway, resources };
}

/** A client that sends each target exactly as it is written. */
export function clientOf(port: number) {
  const open = (path: string, { body, ...options } = {}) =>
    request({ host: '127.0.0.1', port, path, ...options })
      .on('error', () => {})
      .end(body);
  const call = async (path: string, options = {}): Promise<Answer> => {
    const [response] = await once(open(path, options), 'response');
    const body = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode, headers: response.headers, body };
  };
  /** One request after another, each a path or a path with options. */
  const statuses = async (...requests: (string | [string, object])[]) => {
    const seen = [];
    for (const each of requests) seen.push((await call(...[each].flat())).status);
    return seen;
  };
  return { port, open, call, statuses };
}
