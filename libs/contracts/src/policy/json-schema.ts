import { z } from 'zod';
import { policyShapeSchema } from './policy';

/** For editors. It checks each field; only `validatePolicy` checks that they fit together. */
export function policyJsonSchema(): object {
  const schema = z.toJSONSchema(policyShapeSchema, {
    target: 'draft-7',
    io: 'input',
    override({ zodSchema, jsonSchema }) {
      // A JSON Schema pattern has no flags, so one that ignores case must spell out both.
      for (const { source, flags } of (zodSchema._zod.bag.patterns as Set<RegExp>) ?? []) {
        if (!flags.includes('i') || jsonSchema.pattern !== source) continue;
        jsonSchema.pattern = source.replace(/\\.|\[.*?\]|[a-z]/g, (part) =>
          part.length > 1 ? part : `[${part}${part.toUpperCase()}]`,
        );
      }
    },
  });
  return { title: 'Spillway policy', ...schema };
}
