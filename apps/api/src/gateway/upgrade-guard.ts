import { STATUS_CODES, type IncomingMessage } from 'node:http';
import { BadRequestException, HttpException, Logger } from '@nestjs/common';
import type { VerifyClientCallbackAsync, WebSocketServer } from 'ws';
import { z } from 'zod';

/** Decides on a WebSocket before it opens, and answers a refusal as an HTTP problem. */
export class UpgradeGuard<Admission> {
  private readonly admissions = new WeakMap<IncomingMessage, Admission>();

  /** `admit` refuses by throwing an `HttpException`. */
  constructor(private readonly admit: (request: IncomingMessage) => Promise<Admission>) {}

  /** For `afterInit`, because a gateway's decorator cannot reach injected providers. */
  protect(server: WebSocketServer): void {
    const verifyClient: VerifyClientCallbackAsync = ({ req }, answer) => {
      this.admit(req).then(
        (admission) => {
          this.admissions.set(req, admission);
          answer(true);
        },
        (error) => answer(false, ...refusal(error)),
      );
    };
    server.options.verifyClient = verifyClient;
  }

  admissionOf(request: IncomingMessage): Admission | undefined {
    return this.admissions.get(request);
  }
}

export function upgradeQuery<Query>(request: IncomingMessage, schema: z.ZodType<Query>): Query {
  const query = new URL(request.url!, 'ws://localhost').searchParams;
  const result = schema.safeParse(Object.fromEntries(query));
  if (!result.success) throw new BadRequestException(z.prettifyError(result.error));
  return result.data;
}

function refusal(error: unknown): [status: number, body: string, headers: Record<string, string>] {
  const known = error instanceof HttpException;
  if (!known) new Logger(UpgradeGuard.name).error(error);
  const status = known ? error.getStatus() : 503;
  const detail = known ? error.message : 'The credential cannot be checked now';
  return [
    status,
    JSON.stringify({ type: 'about:blank', title: STATUS_CODES[status], status, detail }),
    { 'Content-Type': 'application/problem+json' },
  ];
}
