import { startServer } from '@spillway/api';
import { dashboardDir } from './dashboard-dir';
import { stopSignal } from './stop-signal';

export interface ServeOptions {
  port?: number;
  grpcPort?: number;
  host?: string;
  dataDir?: string;
}

export async function serve(options: ServeOptions): Promise<void> {
  const stopped = stopSignal();
  const server = await startServer({ ...options, dashboardDir });
  // Standard output is the log, one JSON object a line. These lines are for a person.
  console.error(`Spillway is listening on ${server.url}`);
  if (server.grpcAddress) console.error(`Envoy's gRPC protocol is on ${server.grpcAddress}`);
  if (server.setupLink) console.error(`Create the first admin (works once): ${server.setupLink}`);
  await stopped;
  await server.close();
}
