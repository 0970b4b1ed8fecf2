import { ENVOY_UNITS, parseText, validateWith, type EnvoyUnit } from '@spillway/contracts';
import { z } from 'zod';

/** Envoy's service reads YAML 1.1, in which `yes` and `on` are true. */
const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false').nullable().optional();
const text = z.string().nullable().optional();
const required = z.string().min(1, 'must not be empty');
const metadata = z.unknown().optional();

export function unitOf(unit: string | null | undefined): EnvoyUnit | undefined {
  return ENVOY_UNITS.find((known) => known === unit?.toUpperCase());
}

const limitSchema = z
  .strictObject({
    name: text,
    unit: text,
    requests_per_unit: z
      .int()
      .min(0)
      .max(2 ** 32 - 1)
      .nullable()
      .optional(),
    unlimited: flag,
    replaces: z
      .array(z.strictObject({ name: required }))
      .nullable()
      .optional(),
    quota_mode: flag,
    metadata,
  })
  .superRefine(({ name, unit, unlimited, replaces }, context) => {
    const refuse = (when: unknown, field: string, message: string): void => {
      if (when) context.addIssue({ code: 'custom', path: [field], message });
    };
    const units = ENVOY_UNITS.join(', ').toLowerCase();
    refuse(unlimited && unit, 'unit', 'cannot be given with "unlimited"');
    refuse(!unlimited && !unitOf(unit), 'unit', `must be one of ${units}`);
    const itself = replaces?.some((replaced) => replaced.name === name);
    refuse(itself, 'replaces', 'must not name the limit itself');
  });

const descriptorSchema = z
  .strictObject({
    key: required,
    value: text,
    rate_limit: limitSchema.nullable().optional(),
    shadow_mode: flag,
    quota_mode: flag,
    share_threshold: flag,
    detailed_metric: flag,
    value_to_metric: flag,
    metadata,
    get descriptors() {
      return levelSchema;
    },
  })
  .refine(({ share_threshold, value }) => !share_threshold || value?.includes('*'), {
    path: ['share_threshold'],
    error: 'needs a value with "*"',
  });

export interface Descriptor {
  key: string;
  value?: string | null;
  rate_limit?: z.infer<typeof limitSchema> | null;
  shadow_mode?: boolean | null;
  quota_mode?: boolean | null;
  share_threshold?: boolean | null;
  detailed_metric?: boolean | null;
  value_to_metric?: boolean | null;
  metadata?: unknown;
  descriptors?: Descriptor[] | null;
}

const levelSchema: z.ZodType<Descriptor[] | null | undefined> = z
  .array(descriptorSchema)
  .superRefine((descriptors, context) => {
    const seen = new Set<string>();
    for (const [index, { key, value }] of descriptors.entries()) {
      const id = JSON.stringify([key, value || '']);
      const message = `"${key}" is given twice ${value ? `with the value "${value}"` : 'without a value'}`;
      if (seen.has(id)) context.addIssue({ code: 'custom', path: [index], message });
      seen.add(id);
    }
  })
  .nullable()
  .optional();

const configSchema = z.strictObject({ domain: required, name: text, descriptors: levelSchema });
export type Config = z.infer<typeof configSchema>;

const TEXT_FIELDS = new Set(['domain', 'key', 'value', 'name', 'unit']);

/** Reads a configuration of envoyproxy/ratelimit. Throws a `PolicyError` for what that rejects. */
export function parseConfig(source: string): Config {
  return parseText(source, (value) => validateWith(configSchema, value), TEXT_FIELDS);
}
