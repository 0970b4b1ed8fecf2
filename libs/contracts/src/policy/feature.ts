import { z } from 'zod';
import { textSchema } from '../names';
import { narrowMatchSchema } from './match';

export const featureValueSchema = z.union([textSchema(1_000), z.number(), z.boolean()], {
  error: 'must be text, a number, true or false',
});
export type FeatureValue = z.infer<typeof featureValueSchema>;

/** A value, or a value with other values for some requests, of which the first that matches wins. */
export const featureSchema = z.union(
  [
    featureValueSchema,
    z.strictObject({
      value: featureValueSchema,
      cases: z
        .array(z.strictObject({ match: narrowMatchSchema, value: featureValueSchema }))
        .max(100),
    }),
  ],
  { error: 'must be text, a number, true or false, or have "value" and "cases"' },
);
export type Feature = z.infer<typeof featureSchema>;
