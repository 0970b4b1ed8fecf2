import { z } from 'zod';

/** The name of an environment, a service or a rule: safe in a URL, a header and a file name. */
export const nameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$/,
    'must be 1 to 100 letters, digits, ".", "_" or "-", and start with a letter or digit',
  );

/** Free text on its way to Postgres, which can store neither NUL nor half a surrogate pair. */
export function textSchema(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .regex(/^[^\0\p{Surrogate}]*$/u, 'must not hold a NUL character or broken Unicode');
}

export const reasonSchema = textSchema(500).trim().min(1, 'must say why');

export const serviceRefSchema = z.object({ environment: nameSchema, service: nameSchema });
export type ServiceRef = z.infer<typeof serviceRefSchema>;

/** One string for a service, to key maps and channels. Names hold no slash, so it is unique. */
export function serviceId({ environment, service }: ServiceRef): string {
  return `${environment}/${service}`;
}
