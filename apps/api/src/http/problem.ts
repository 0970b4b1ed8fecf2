import { STATUS_CODES } from 'node:http';
import {
  Catch,
  HttpException,
  Logger,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import { PolicyError, type Problem } from '@spillway/contracts';
import type { FastifyError, FastifyReply } from 'fastify';
import { isDatabaseOutage } from '../database/outage';

export const DATABASE_DOWN = 'The database is not answering. Try again shortly.';

/** A refusal whose answer carries headers. */
export class ProblemException extends HttpException {
  constructor(
    status: number,
    detail: string,
    readonly headers: Record<string, string>,
  ) {
    super(detail, status);
  }
}

function describe(
  error: unknown,
  reply: FastifyReply,
): Pick<Problem, 'status' | 'detail' | 'errors'> {
  if (error instanceof PolicyError) {
    return { status: 400, detail: error.message, errors: [...error.issues] };
  }
  const { code, statusCode = 500, message } = (error ?? {}) as Partial<FastifyError>;
  const status = error instanceof HttpException ? error.getStatus() : statusCode;
  if (status === 413) {
    const kb = reply.request.routeOptions.bodyLimit / 1024;
    const limit = kb < 1024 ? `${kb} KB` : `${kb / 1024} MB`;
    return { status, detail: `The body is past the limit of ${limit}.` };
  }
  if (error instanceof HttpException || (code && status < 500)) return { status, detail: message! };
  if (isDatabaseOutage(error)) return { status: 503, detail: DATABASE_DOWN };
  new Logger('Request').error(error);
  return { status: 500, detail: 'The server failed. Its log has the cause.' };
}

/** Answers any error as RFC 9457 problem details. */
export function sendProblem(error: unknown, reply: FastifyReply): void {
  const { status, ...rest } = describe(error, reply);
  const problem: Problem = { type: 'about:blank', title: STATUS_CODES[status]!, status, ...rest };
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 503) reply.header('retry-after', '1');
  if (error instanceof ProblemException) reply.headers(error.headers);
  reply.status(status).type('application/problem+json').send(problem);
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendProblem(error, host.switchToHttp().getResponse());
  }
}
