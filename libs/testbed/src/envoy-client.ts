import { join } from 'node:path';
import { Client, credentials, Metadata, type ServiceDefinition } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { workspaceRoot } from './workspace';

export interface EnvoyClient {
  /** Fields are named as in the proto files. A `Buffer` is sent as it is. */
  shouldRateLimit<Answer>(request: object, token?: string): Promise<Answer>;
  close(): void;
}

let service: ServiceDefinition | undefined;

/** From Envoy's own proto files, which come with @grpc/grpc-js-xds. */
function loadService(): ServiceDefinition {
  const deps = join(workspaceRoot(), 'node_modules/@grpc/grpc-js-xds/deps');
  const roots = ['envoy-api', 'xds', 'googleapis', 'protoc-gen-validate'];
  const types = loadSync('envoy/service/ratelimit/v3/rls.proto', {
    includeDirs: roots.map((root) => join(deps, root)),
    keepCase: true,
    defaults: true,
    enums: String,
    longs: Number,
  });
  return types['envoy.service.ratelimit.v3.RateLimitService'] as ServiceDefinition;
}

export function shouldRateLimitMethod(): ServiceDefinition[string] {
  return (service ??= loadService()).ShouldRateLimit!;
}

/** A client of Envoy's rate limit protocol, with a connection of its own. */
export function envoyClient(address: string): EnvoyClient {
  const method = shouldRateLimitMethod();
  const client = new Client(address, credentials.createInsecure(), {
    'grpc.use_local_subchannel_pool': 1,
    'grpc.enable_channelz': 0,
    'grpc.enable_http_proxy': 0,
    'grpc.enable_retries': 0,
  });
  return {
    shouldRateLimit: (request, token) =>
      new Promise((resolve, reject) => {
        const metadata = new Metadata();
        if (token) metadata.set('authorization', `Bearer ${token}`);
        const { path, requestSerialize, responseDeserialize } = method;
        client.makeUnaryRequest(
          path,
          (value) => (Buffer.isBuffer(value) ? value : requestSerialize(value)),
          responseDeserialize,
          request,
          metadata,
          (error, answer) => (error ? reject(error) : resolve(answer)),
        );
      }),
    close: () => client.close(),
  };
}
