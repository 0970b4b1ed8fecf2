import {
  applyDecorators,
  BadRequestException,
  UnsupportedMediaTypeException,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';

/** The route's `@Body()` is the text as sent, so that a fault can be given its line. */
export function TextBody(schema: z.ZodType): MethodDecorator {
  const documented = z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' });
  return applyDecorators(
    RouteConfig({ textBody: true }),
    ApiConsumes('application/json', 'application/yaml'),
    ApiBody({ schema: documented as object }),
  );
}

function decode(bytes: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new BadRequestException('The body is not UTF-8 text. Save it as UTF-8.');
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may hold a password.
    throw new BadRequestException('The body is not valid JSON.');
  }
}

export function readBodies(fastify: FastifyInstance): void {
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser(
    '*',
    { parseAs: 'buffer' },
    async (request: FastifyRequest, bytes: Buffer) => {
      if (bytes.length === 0 || request.is404) return undefined;
      if ('textBody' in request.routeOptions.config) return decode(bytes);
      if (!/^application\/json\b/i.test(request.headers['content-type'] ?? '')) {
        throw new UnsupportedMediaTypeException('Send the body as application/json.');
      }
      return parseJson(decode(bytes));
    },
  );
}
