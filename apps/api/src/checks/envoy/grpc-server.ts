import { isIPv6 } from 'node:net';
import { promisify } from 'node:util';
import {
  Server,
  ServerCredentials,
  status,
  type handleUnaryCall,
  type ServerUnaryCall,
} from '@grpc/grpc-js';
import { HttpException, Logger } from '@nestjs/common';
import { bearerOf } from '../../auth/authenticator';
import { BODY_BYTES } from '../../http/bodies';
import type { Callers } from '../callers';
import { fromWire, serviceDefinition, toWire, type WireRequest } from './protocol';
import type { RateLimitService } from './rate-limit-service';

const DRAIN_MS = 1_000;
const CALLS_A_CONNECTION = 4_096;

const CODES: Record<number, status> = {
  400: status.INVALID_ARGUMENT,
  401: status.UNAUTHENTICATED,
  403: status.PERMISSION_DENIED,
  503: status.UNAVAILABLE,
};

function errorOf(error: unknown): { code: status; details: string } {
  const code = error instanceof HttpException ? CODES[error.getStatus()] : undefined;
  if (code) return { code, details: (error as Error).message };
  new Logger('Grpc').error(error);
  return { code: status.INTERNAL, details: 'The server failed. Its log has the cause.' };
}

export interface GrpcListener {
  /** As `host:port`. */
  address: string;
  close(): Promise<void>;
}

/** Serves Envoy's rate limit protocol, without TLS. */
export async function listenForEnvoy(
  host: string,
  port: number,
  callers: Callers,
  service: RateLimitService,
): Promise<GrpcListener> {
  const answer = async (call: ServerUnaryCall<WireRequest, object>): Promise<object> => {
    const [authorization] = call.metadata.get('authorization');
    const caller = await callers.identify(bearerOf(authorization as string | undefined));
    return toWire(await service.shouldRateLimit(caller, fromWire(call.request)));
  };
  const ShouldRateLimit: handleUnaryCall<WireRequest, object> = (call, respond) =>
    void answer(call).then(
      (response) => respond(null, response),
      (error: unknown) => respond(errorOf(error)),
    );
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.max_receive_message_length': BODY_BYTES,
    'grpc.max_concurrent_streams': CALLS_A_CONNECTION,
  });
  server.addService(serviceDefinition(), { ShouldRateLimit });

  const name = isIPv6(host) ? `[${host}]` : host;
  const bind = promisify(server.bindAsync.bind(server));
  const bound = await bind(`${name}:${port}`, ServerCredentials.createInsecure()).catch((cause) => {
    server.forceShutdown();
    const advice = 'If it is in use, choose another with --grpc-port.';
    throw new Error(`Cannot serve gRPC on port ${port} of ${host}. ${advice}`, { cause });
  });
  return {
    address: `${name}:${bound}`,
    close: () =>
      new Promise((resolve) => {
        const deadline = setTimeout(() => resolve(server.forceShutdown()), DRAIN_MS);
        server.tryShutdown(() => resolve(clearTimeout(deadline)));
      }),
  };
}
