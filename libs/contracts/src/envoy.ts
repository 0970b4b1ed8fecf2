import { z } from 'zod';

const DAY_MS = 86_400_000;

/** Envoy's units and their lengths. The protocol numbers them from 1, in this order. */
export const ENVOY_UNIT_MS = {
  SECOND: 1_000,
  MINUTE: 60_000,
  HOUR: 3_600_000,
  DAY: DAY_MS,
  MONTH: 30 * DAY_MS,
  YEAR: 365 * DAY_MS,
  WEEK: 7 * DAY_MS,
} as const;
export type EnvoyUnit = keyof typeof ENVOY_UNIT_MS;
export const ENVOY_UNITS = Object.keys(ENVOY_UNIT_MS) as EnvoyUnit[];

/** Begins the name under which a descriptor's own limit is reported. No policy has such a rule. */
export const ENVOY_OVERRIDE_PREFIX = 'envoy:';

/** Of one request. */
export const ENVOY_LIMITS = { descriptors: 100, entries: 32 } as const;

/**
 * What a descriptor with these keys is called: `region,user`, with the attributes `entry.region` and
 * `entry.user`. A key that comes again is `entry.user[2]`, and a character that no attribute name
 * may hold is written as its code, `[x2f]`. So different lists of keys never get the same names.
 */
export function descriptorNames(keys: readonly string[]): {
  resource: string;
  attributes: string[];
} {
  const names = keys.map((key) =>
    key.replace(/[^\w.:-]/g, (character) => `[x${character.charCodeAt(0).toString(16)}]`),
  );
  const attributes = names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return earlier === 0 ? `entry.${name}` : `entry.${name}[${earlier + 1}]`;
  });
  return { resource: names.join() || '(empty)', attributes };
}

const wholeNumber = (max: number): z.ZodType<number, number | string> =>
  z
    .union([z.number(), z.string().regex(/^\d+$/).transform(Number)], 'must be a whole number')
    .pipe(z.int().min(0).max(max));
const uint32 = wholeNumber(2 ** 32 - 1);

/** Proto3 JSON names a field in either of two ways, and writes an absent one as null. */
function message<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  return z.preprocess((value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const given = Object.entries(value).filter(([, field]) => field !== null);
    return Object.fromEntries(
      given.map(([name, field]) => [name.replace(/_[a-z]/g, (s) => s[1]!.toUpperCase()), field]),
    );
  }, z.strictObject(shape));
}

const unitSchema = z.preprocess(
  (unit) => (typeof unit === 'number' ? ENVOY_UNITS[unit - 1] : String(unit).toUpperCase()),
  z.enum(ENVOY_UNITS),
);

const descriptorSchema = message({
  entries: z
    .array(message({ key: z.string().default(''), value: z.string().default('') }))
    .default([]),
  limit: message({ requestsPerUnit: uint32.default(0), unit: unitSchema }).optional(),
  hitsAddend: wholeNumber(Number.MAX_SAFE_INTEGER).optional(),
  isNegativeHits: z.boolean().optional(),
});
export type EnvoyDescriptor = z.infer<typeof descriptorSchema>;

/** POST /json */
export const envoyRequestSchema = message({
  domain: z.string().default(''),
  descriptors: z.array(descriptorSchema).default([]),
  hitsAddend: uint32.default(0),
});
export type EnvoyRequest = z.infer<typeof envoyRequestSchema>;

const codeSchema = z.enum(['OK', 'OVER_LIMIT']);

export const envoyResponseSchema = z.object({
  overallCode: codeSchema,
  statuses: z.array(
    z.object({
      code: codeSchema,
      currentLimit: z
        .object({
          name: z.string(),
          requestsPerUnit: z.number(),
          unit: z.enum([...ENVOY_UNITS, 'UNKNOWN']),
        })
        .optional(),
      limitRemaining: z.number().optional(),
      durationUntilReset: z.string().optional().describe('Whole seconds, such as `42s`.'),
    }),
  ),
});
export type EnvoyResponse = z.infer<typeof envoyResponseSchema>;
