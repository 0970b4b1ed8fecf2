import { ApiBody } from '@nestjs/swagger';
import { serviceRefSchema, validateWith, type ServiceRef } from '@spillway/contracts';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Principal } from '../auth/principal';
import { parseJsonBytes } from '../http/bodies';
import { requireScope } from './callers';

const compiledRefSchema = z.compile(serviceRefSchema);

/** The service in the path, once it is known to be within the caller's scope. */
export function serviceOf(caller: Principal, { params }: FastifyRequest): ServiceRef {
  const ref = validateWith(compiledRefSchema, params);
  requireScope(caller, ref);
  return ref;
}

/** Documents what `bodyOf` reads. */
export function JsonBody(schema: z.ZodType): MethodDecorator {
  return ApiBody({
    schema: z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' }) as object,
  });
}

/** The body is JSON whatever its content type says, as it is for Envoy's own service. */
export function bodyOf<T>({ body }: FastifyRequest, schema: z.ZodType<T>): T {
  return validateWith(schema, body ? parseJsonBytes(body as Buffer) : {});
}
