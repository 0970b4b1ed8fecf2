import {
  applyDecorators,
  BadRequestException,
  UnsupportedMediaTypeException,
  type NestInterceptor,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import { BACKUP_TYPE, LIMITS } from '@spillway/contracts';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';

/** The limit of every body but a `TextBody`. */
export const BODY_BYTES = 64 * 1024;

/**
 * The route's `@Body()` is the text as sent, so that a fault can be given its line. It may be as
 * large as a policy.
 */
export function TextBody(schema: z.ZodType): MethodDecorator {
  const documented = z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' });
  return applyDecorators(
    RouteConfig({ textBody: true }),
    ApiConsumes('application/json', 'application/yaml'),
    ApiBody({ schema: documented as object }),
  );
}

/** The route reads a backup from the request's stream, once the caller has been let in. */
export function StreamBody(): MethodDecorator {
  return applyDecorators(
    RouteConfig({ streamBody: true }),
    ApiConsumes(BACKUP_TYPE),
    ApiBody({ schema: { type: 'string', format: 'binary' } }),
  );
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });

function decode(bytes: Buffer): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new BadRequestException('The body is not UTF-8 text. Save it as UTF-8.');
  }
}

export function parseJsonBytes(bytes: Buffer): unknown {
  const text = decode(bytes);
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may hold a password.
    throw new BadRequestException('The body is not valid JSON.');
  }
}

function parseBody(request: FastifyRequest, bytes: Buffer): unknown {
  if ('textBody' in request.routeOptions.config) return decode(bytes);
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? '')) {
    throw new UnsupportedMediaTypeException('Send the body as application/json.');
  }
  return parseJsonBytes(bytes);
}

/** Collects each body as bytes, up to its route's limit, for `parseBodies`. */
export function readBodies(fastify: FastifyInstance): void {
  fastify.addHook('onRoute', (route) => {
    if (route.config && 'textBody' in route.config) route.bodyLimit = LIMITS.policyBytes;
  });
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser(BACKUP_TYPE, ({ routeOptions }, _stream, done) => {
    const streams = 'streamBody' in routeOptions.config;
    done(streams ? null : new UnsupportedMediaTypeException('Send the body uncompressed.'));
  });
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) =>
    done(null, bytes.length > 0 ? bytes : undefined),
  );
}

/** An interceptor runs after the guard, so nothing is parsed for a caller who is refused. */
export const parseBodies: NestInterceptor = {
  intercept(context, next) {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    if (context.getType() === 'http' && Buffer.isBuffer(request.body)) {
      request.body = parseBody(request, request.body);
    }
    return next.handle();
  },
};
