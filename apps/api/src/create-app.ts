import 'reflect-metadata';
import { fastifyCookie } from '@fastify/cookie';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { AppModule } from './app.module';
import { serveLeanRoutes } from './checks/lean-route';
import { CoreModule } from './core.module';
import type { Database } from './database/database';
import { SocketAdapter } from './gateway/socket-adapter';
import { BODY_BYTES, parseBodies, readBodies } from './http/bodies';
import { setBrowserHeaders } from './http/browser-headers';
import { serveDashboard } from './http/dashboard';
import { sendProblem } from './http/problem';
import { WebSocketOnlyRequest } from './http/websocket-only-request';
import { createLogger, logRequests, nestLogger } from './logging/logger';
import { OpenApi } from './openapi/openapi.controller';
import type { Settings } from './settings/settings';

export async function createApp(
  settings: Settings,
  database: Database,
): Promise<NestFastifyApplication> {
  const logger = createLogger(settings.logLevel);
  const adapter = new FastifyAdapter({
    bodyLimit: BODY_BYTES,
    // A proxy passes on its client's headers, and nginx takes twice as many bytes of them as Node.
    http: { IncomingMessage: WebSocketOnlyRequest, maxHeaderSize: 64 * 1024 },
    requestTimeout: 60_000,
    trustProxy: settings.trustedProxies.length > 0 && settings.trustedProxies,
    // Long enough that a name past its limit is refused as such, and not as an unknown route.
    routerOptions: { maxParamLength: 2_000 },
    return503OnClosing: false,
    skipMiddie: true,
    frameworkErrors: (error: unknown, _request: unknown, reply: unknown) =>
      sendProblem(error, reply as FastifyReply),
  });
  // Nest's adapter brings its own copy of Fastify's types.
  const fastify = adapter.getInstance() as unknown as FastifyInstance;
  readBodies(fastify);
  serveLeanRoutes(fastify, () => app);
  logRequests(fastify, logger);
  await fastify.register(fastifyCookie, { hook: false });
  await setBrowserHeaders(fastify, settings);
  if (settings.dashboardDir) await serveDashboard(fastify, settings.dashboardDir);
  const app: NestFastifyApplication = await NestFactory.create<NestFastifyApplication>(
    { module: AppModule, imports: [CoreModule.with(settings, database)] },
    adapter,
    { logger: nestLogger(logger), bodyParser: false, abortOnError: false },
  );
  app.useGlobalInterceptors(parseBodies);
  app.useWebSocketAdapter(new SocketAdapter(app));
  app.get(OpenApi).app = app;
  return app;
}
