import type { ServiceDefinition } from '@grpc/grpc-js';
import { fromJSON } from '@grpc/proto-loader';
import { BadRequestException } from '@nestjs/common';
import { ENVOY_UNITS, type EnvoyRequest, type EnvoyResponse } from '@spillway/contracts';

const PACKAGE = 'envoy.service.ratelimit.v3';

/** A message, from each field's number and type. A type in a list is repeated. */
function message(fields: Record<string, [id: number, type: string | [string]]>): object {
  const entries = Object.entries(fields).map(([name, [id, type]]) => [
    name,
    Array.isArray(type) ? { id, type: type[0], rule: 'repeated' } : { id, type },
  ]);
  return { fields: Object.fromEntries(entries) };
}

const numbered = (names: readonly string[]): object => ({
  values: Object.fromEntries(['UNKNOWN', ...names].map((name, number) => [name, number])),
});

/** The part of the protocol that is used. Of names, only the service's and the method's travel. */
const TYPES = {
  RateLimitService: {
    methods: { ShouldRateLimit: { requestType: 'Request', responseType: 'Response' } },
  },
  Request: message({
    domain: [1, 'string'],
    descriptors: [2, ['Descriptor']],
    hitsAddend: [3, 'uint32'],
  }),
  Descriptor: message({
    entries: [1, ['Entry']],
    limit: [2, 'Override'],
    hitsAddend: [3, 'Amount'],
    isNegativeHits: [4, 'bool'],
  }),
  Entry: message({ key: [1, 'string'], value: [2, 'string'] }),
  Override: message({ requestsPerUnit: [1, 'uint32'], unit: [2, 'int32'] }),
  Amount: message({ value: [1, 'uint64'] }),
  Response: message({ overallCode: [1, 'Code'], statuses: [2, ['Status']] }),
  Status: message({
    code: [1, 'Code'],
    currentLimit: [2, 'Limit'],
    limitRemaining: [3, 'uint32'],
    durationUntilReset: [4, 'Duration'],
  }),
  Limit: message({ requestsPerUnit: [1, 'uint32'], unit: [2, 'Unit'], name: [3, 'string'] }),
  Duration: message({ seconds: [1, 'int64'] }),
  Code: numbered(['OK', 'OVER_LIMIT']),
  Unit: numbered(ENVOY_UNITS),
};

export interface WireRequest extends Omit<EnvoyRequest, 'descriptors'> {
  descriptors: {
    entries: { key: string; value: string }[];
    limit: { requestsPerUnit: number; unit: number } | null;
    hitsAddend: { value: number } | null;
    isNegativeHits: boolean;
  }[];
}

export function serviceDefinition(): ServiceDefinition {
  const root = PACKAGE.split('.').reduceRight<object>(
    (inner, name) => ({ nested: { [name]: inner } }),
    { nested: TYPES },
  );
  const types = fromJSON(root, { defaults: true, longs: Number });
  return types[`${PACKAGE}.RateLimitService`] as ServiceDefinition;
}

export function fromWire(request: WireRequest): EnvoyRequest {
  const descriptors = request.descriptors.map(({ entries, limit, hitsAddend, isNegativeHits }) => {
    const descriptor = { entries, hitsAddend: hitsAddend?.value, isNegativeHits };
    if (!limit) return descriptor;
    const unit = ENVOY_UNITS[limit.unit - 1];
    if (!unit) throw new BadRequestException("A descriptor's limit has no known unit.");
    return { ...descriptor, limit: { ...limit, unit } };
  });
  return { ...request, descriptors };
}

export function toWire({ overallCode, statuses }: EnvoyResponse): object {
  return {
    overallCode,
    statuses: statuses.map(({ durationUntilReset: duration, ...status }) =>
      duration ? { ...status, durationUntilReset: { seconds: parseInt(duration) } } : status,
    ),
  };
}
