import { applyDecorators, HttpCode } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import { problemSchema } from '@spillway/contracts';
import type { z } from 'zod';

/** Documents a route. Given `status`, it also sets the status of the answer; null means no body. */
export function Responds(
  schema: z.ZodType | null,
  summary: string,
  status = schema ? undefined : 204,
): MethodDecorator {
  return applyDecorators(
    ...(status ? [HttpCode(status)] : []),
    ApiOperation({ summary }),
    ApiResponse({ status: status ?? '2XX', ...(schema && { standardSchema: schema }) }),
    ApiResponse({
      status: 'default',
      description: 'RFC 9457 problem details',
      standardSchema: problemSchema,
    }),
  );
}
