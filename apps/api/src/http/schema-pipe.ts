import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { validateWith } from '@spillway/contracts';
import { z } from 'zod';

/** Checks each argument that names a `schema`, with the same messages as a policy gets. */
export class SchemaPipe implements PipeTransform {
  transform(value: unknown, { schema, data: name }: ArgumentMetadata): unknown {
    if (!schema) return value;
    if (!name) return validateWith(schema as z.ZodType, value ?? {});
    return validateWith(z.object({ [name]: schema as z.ZodType }), { [name]: value })[name];
  }
}
