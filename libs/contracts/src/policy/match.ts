import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { textSchema } from '../names';

const HTTP_RESOURCE = /^([A-Za-z]+|\*) (\/.*)$/s;

/** Splits `GET /orders/:id` into method and path; any other resource name gives undefined. */
export function splitHttpResource(resource: string): { method: string; path: string } | undefined {
  const [, method, path] = HTTP_RESOURCE.exec(resource) ?? [];
  return method && path ? { method: method.toUpperCase(), path } : undefined;
}

/** Header names have no letter case. Every other attribute name is taken as written. */
export function canonicalAttribute(name: string): string {
  return /^header\./i.test(name) ? name.toLowerCase() : name;
}

const CREDENTIAL = /auth|cookie|key|token|secret|passw|session|credential|signature|jwt|bearer/i;

/** Whether an attribute's name says that its values may leave an instance only as keyed hashes. */
export function isCredential(attribute: string): boolean {
  return CREDENTIAL.test(attribute);
}

export const attributeNameSchema = z
  .string()
  .regex(
    /^[A-Za-z][\w.:[\]-]{0,99}$/,
    'must be an attribute name, such as user or header.x-api-key',
  );

/** The values of a field that takes one value or a list. */
export function listOf<T>(value: T | readonly T[] | undefined): readonly T[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? (value as readonly T[]) : [value as T];
}

function isAddressOrRange(text: string): boolean {
  // Short IPv4 forms are left out: "10.1" is far more often a typo than 10.0.0.1.
  const [address = ''] = text.split('/');
  if (!ipaddr.IPv4.isValidFourPartDecimal(address) && !ipaddr.IPv6.isValid(address)) return false;
  return address === text || ipaddr.isValidCIDR(text);
}

/** Why `value` could never match `attribute`, if it could not. */
export function valueProblem(attribute: string, value: string): string | undefined {
  if (value === '*') return undefined;
  if (attribute === 'ip' && !isAddressOrRange(value)) {
    return `"${value}" is not an IP address or a CIDR range`;
  }
  if (attribute === 'path' && !/^\/[^?#]*$/.test(value)) {
    return `"${value}" must start with "/" and hold no query; match a query with query.<name>`;
  }
  return undefined;
}

const valueSchema = z.union([textSchema(1_000), z.number(), z.boolean()]);

export const valuesSchema = z.union([valueSchema, z.array(valueSchema).min(1)], {
  error: 'must be a value, or a list of one value or more',
});

export const matchSchema = z
  .record(attributeNameSchema, valuesSchema)
  .superRefine((match, context) => {
    for (const [attribute, values] of Object.entries(match)) {
      for (const [index, value] of listOf(values).entries()) {
        const message = valueProblem(attribute, String(value));
        const path = Array.isArray(values) ? [attribute, index] : [attribute];
        if (message) context.addIssue({ code: 'custom', message, path });
      }
    }
  })
  .overwrite((match) => {
    const { method } = match;
    if (method === undefined) return match;
    const upper = listOf(method).map((value) => String(value).toUpperCase());
    return { ...match, method: Array.isArray(method) ? upper : upper[0]! };
  })
  .describe('Attribute, or `resource`, to a value or a list of values. All must hold.');

export type Match = z.infer<typeof matchSchema>;

/** An empty match holds for every request, which in these places is never what was meant. */
export const narrowMatchSchema = matchSchema.refine(
  (match) => Object.keys(match).length > 0,
  'must name at least one attribute',
);

export const matchesSchema = z.union([narrowMatchSchema, z.array(narrowMatchSchema)]);
