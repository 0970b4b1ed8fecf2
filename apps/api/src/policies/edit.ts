import {
  applyDecorators,
  createParamDecorator,
  UseInterceptors,
  type NestInterceptor,
} from '@nestjs/common';
import { ApiHeader, ApiQuery } from '@nestjs/swagger';
import { APPLIED, saveQuerySchema, validateWith, type SaveResult } from '@spillway/contracts';
import type { FastifyReply } from 'fastify';
import { tap } from 'rxjs';
import { requestOf, targetOf } from '../auth/access';
import { etag } from './if-match';
import type { Edit } from './policies';

/** The `Edit` that a request makes. */
export const EditOf = createParamDecorator((_, context): Edit => {
  const { principal, query, headers } = requestOf(context);
  const { reason, try: tryFor, source } = validateWith(saveQuerySchema, query);
  return {
    ref: targetOf(context),
    author: principal!.name,
    reason: reason?.trim() || undefined,
    tryFor,
    deed: source && APPLIED,
    ifMatch: headers['if-match'],
  };
});

const setEtag: NestInterceptor<SaveResult> = {
  intercept(context, next) {
    const reply = context.switchToHttp().getResponse<FastifyReply>();
    return next.handle().pipe(tap(({ revision }) => void reply.header('etag', etag(revision))));
  },
};

/** For a route that takes an `Edit` and answers a `SaveResult`. */
export function Saves(): MethodDecorator {
  return applyDecorators(
    UseInterceptors(setEtag),
    ApiQuery({ name: 'reason', required: false, type: String }),
    ApiQuery({ name: 'try', required: false, type: String, description: 'A trial, such as 10m' }),
    ApiQuery({ name: 'source', required: false, enum: ['apply'] }),
    ApiHeader({ name: 'If-Match', required: false, description: 'The ETag that was edited' }),
  );
}
