import { z } from 'zod';
import { nameSchema, textSchema } from '../names';
import { featureSchema } from './feature';
import { matchesSchema } from './match';
import { rulePatchesSchema } from './rule-patch';
import { spellSchema, triggerSchema } from './trigger';

export const levelSchema = z.literal([1, 2, 3], 'must be 1, 2 or 3');

/** One degradation level. It includes the changes of the levels below it. */
export const presetSchema = z.strictObject({
  name: nameSchema,
  level: levelSchema,
  description: textSchema(500).optional(),
  features: z.record(nameSchema, featureSchema).optional(),
  rules: rulePatchesSchema.optional(),
  refuse: matchesSchema.optional().describe('Requests that get a 503.'),
  readOnly: z
    .boolean()
    .optional()
    .describe(
      'Refuses inbound methods other than GET, HEAD and OPTIONS, and calls with `write: true`.',
    ),
  except: matchesSchema.optional().describe("Requests that this preset's own changes spare."),
  triggers: z.array(triggerSchema).max(20).optional().describe('Any one of them activates it.'),
  recoverAfter: spellSchema.optional().describe('The calm spell before automation steps down.'),
});
export type Preset = z.infer<typeof presetSchema>;

/** The name under which a preset's refusals are reported. */
export function presetRuleName(preset: Pick<Preset, 'level'>): string {
  return `preset.level-${preset.level}`;
}

/** The presets in force at `level`, lowest first. */
export function presetsUpTo(presets: readonly Preset[] | undefined, level: number): Preset[] {
  return (presets ?? [])
    .filter((preset) => preset.level <= level)
    .sort((a, b) => a.level - b.level);
}
