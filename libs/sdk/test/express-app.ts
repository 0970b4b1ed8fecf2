import { createServer } from 'node:http';
import { protect, type ProtectOptions } from '../src/adapters/express';
import { clientOf, listen, watchedSpillway } from './served';

/** An empty Express app on a real port. */
export async function startApp(express, rules: unknown[] = []) {
  const { spillway, resources } = watchedSpillway(rules);
  const app = express().set('env', 'test');
  const guard = (options?: ProtectOptions) => protect(spillway, options);
  return { app, spillway, resources, guard, ...clientOf(await listen(createServer(app))) };
}

export const ok = (_request, response) => void response.send('ok');
