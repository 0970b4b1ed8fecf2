import type { LoggerService } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import { pino, type DestinationStream, type Level, type Logger } from 'pino';
import type { LogLevel } from '../settings/settings';

/** Nest's account of its own start-up. */
const FRAMEWORK_CONTEXTS =
  /^(Nest(Factory|Application)|InstanceLoader|Routes?r?(Resolver|Explorer)|WebSocketsController)$/;

export function createLogger(level: LogLevel, destination?: DestinationStream): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // An error's other fields may hold a URL with a password, or the arguments of a command.
      serializers: { err: ({ name, message, stack }: Error) => ({ name, message, stack }) },
    },
    destination,
  );
}

/** Sends Nest's `Logger` to pino. Nest passes the context last. */
export function nestLogger(logger: Logger): LoggerService {
  const at =
    (level: Level) =>
    (message: unknown, ...rest: unknown[]): void => {
      const context = typeof rest.at(-1) === 'string' ? (rest.pop() as string) : '';
      const err = [message, ...rest].find((part) => part instanceof Error);
      const details = rest.filter((part) => part !== undefined && part !== err);
      const isText = typeof message === 'string';
      logger[level === 'info' && FRAMEWORK_CONTEXTS.test(context) ? 'trace' : level](
        {
          context,
          err,
          ...(details.length > 0 && { details }),
          ...(!isText && message !== err && (message as object)),
        },
        isText ? message : err?.message,
      );
    };
  return { log: at('info'), warn: at('warn'), error: at('error'), debug: at('debug') };
}

/** One line a request, with no header, query or body: those are where secrets travel. */
export function logRequests(fastify: FastifyInstance, logger: Logger): void {
  fastify.addHook('onResponse', (request, reply, done) => {
    // A check comes with each request of some other service, and shows in that one's metrics.
    if ('lean' in request.routeOptions.config) return done();
    const { method, url, ip } = request;
    const { statusCode, elapsedTime } = reply;
    logger[method === 'GET' || method === 'HEAD' ? 'debug' : 'info'](
      { method, path: url.split('?')[0], status: statusCode, ms: Math.round(elapsedTime), ip },
      'request',
    );
    done();
  });
}
