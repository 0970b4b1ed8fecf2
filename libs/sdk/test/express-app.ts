import { once } from 'node:events';
import { createServer, request, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { protect, type ProtectOptions } from '../src/adapters/express';
import { openSpillway } from './fake-server';

type Answer = { status: number; headers: IncomingHttpHeaders; body: string };

/** An empty app on a real port, a `Spillway` with `rules`, and the names that requests were given. */
export async function startApp(express, rules: unknown[] = [], settings = {}) {
  const spillway = openSpillway({ policy: { rules }, ...settings });
  const resources: string[] = [];
  const enter = spillway.enter.bind(spillway);
  spillway.enter = (resource, ...rest) => {
    resources.push(resource);
    return enter(resource, ...rest);
  };
  const app = express().set('env', 'test');
  const server = createServer(app).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;

  const open = (path: string, options = {}) =>
    request({ host: '127.0.0.1', port, path, ...options })
      .on('error', () => {})
      .end();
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
  const guard = (options?: ProtectOptions) => protect(spillway, options);
  return { app, port, spillway, resources, guard, open, call, statuses };
}

export const ok = (_request, response) => void response.send('ok');
