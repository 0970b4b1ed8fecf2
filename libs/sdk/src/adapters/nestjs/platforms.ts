import type { ServerResponse } from 'node:http';
import type { Framework } from '../../http/framework';
import type { HttpOptions } from '../../http/http-options';
import { express } from '../express/framework';
import { fastify } from '../fastify/framework';

/* eslint-disable @typescript-eslint/no-explicit-any -- as in Nest, the platform sets these types */
export type PlatformFramework = Framework<any, any>;

/** Hooks get the platform's own request and response. */
export type ProtectOptions<Request = any, Response = any> = HttpOptions<Request, Response>;
/* eslint-enable @typescript-eslint/no-explicit-any */

export const platforms = { express, fastify } as Record<'express' | 'fastify', PlatformFramework>;

/** Only Fastify wraps Node's response. */
export function platformOf(response: ServerResponse | { raw: unknown }): keyof typeof platforms {
  return 'raw' in response ? 'fastify' : 'express';
}
