import { isIPv6, type AddressInfo } from 'node:net';
import type { Type } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { createTokenSchema, validateWith, type CreatedToken } from '@spillway/contracts';
import { EVERYTHING, type Principal } from './auth/principal';
import { GrpcPort } from './checks/envoy/grpc-port';
import { createApp } from './create-app';
import { openDatabase } from './database/database';
import { Links } from './sessions/links';
import { Settings, type ServerOptions } from './settings/settings';
import { Tokens, type NewToken } from './tokens/tokens';

export interface Server {
  url: string;
  /** Where Envoy's gRPC protocol is served, as `host:port`, if it is. */
  grpcAddress: string | undefined;
  /** The one-time link that creates the first admin, when one is needed. Show it to the user. */
  setupLink: string | undefined;
  /** A one-time link that signs its holder in as an admin. */
  createSignInLink(): Promise<string>;
  createToken(token: NewToken): Promise<CreatedToken>;
  get<T>(provider: Type<T>): T;
  /** Lets requests in flight finish, then releases everything. */
  close(): Promise<void>;
}

const DRAIN_MS = 5_000;
const HOST_PROCESS: Principal = { id: '', name: 'Spillway', role: 'admin', ...EVERYTHING };

async function listen(app: NestFastifyApplication, { host, port }: Settings): Promise<string> {
  await app.listen(port, host).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== 'EADDRINUSE') throw cause;
    throw new Error(`Port ${port} is in use on ${host}. Choose another with --port.`, { cause });
  });
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  const bound = app.getHttpServer().address() as AddressInfo;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${bound.port}`;
}

async function drain(app: NestFastifyApplication): Promise<void> {
  const deadline = setTimeout(() => app.getHttpServer().closeAllConnections(), DRAIN_MS);
  // A kept-alive connection goes idle only once its request in flight has been answered.
  const sweep = setInterval(() => app.getHttpServer().closeIdleConnections(), 50);
  await app.close().finally(() => {
    clearTimeout(deadline);
    clearInterval(sweep);
  });
}

/** Starts the control plane. If it cannot, it leaves nothing open and throws the reason. */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const settings = new Settings(options);
  const storage = await openDatabase(settings);
  let closed: Promise<void> | undefined;
  let close = storage.close;
  try {
    const app = await createApp(settings, storage.database);
    close = () => (closed ??= drain(app).finally(storage.close));
    const url = await listen(app, settings);
    const grpcAddress = await app.get(GrpcPort).open();
    const links = app.get(Links);
    const origin = settings.publicUrl ?? url;
    const setupPath = await links.createForSetup();
    return {
      url,
      grpcAddress,
      setupLink: setupPath && origin + setupPath,
      createSignInLink: async () => origin + (await links.create('sign-in')),
      createToken: (token) =>
        app.get(Tokens).create(HOST_PROCESS, validateWith(createTokenSchema, token)),
      get: (provider) => app.get(provider),
      close,
    };
  } catch (error) {
    // What stopped the start matters more than any trouble in undoing it.
    await close().catch(() => {});
    throw error;
  }
}
