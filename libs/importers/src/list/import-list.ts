import { formatDuration, LIMITS, listOf, parseText, validateWith } from '@spillway/contracts';
import { z } from 'zod';
import { pathTemplate } from '../path-template';
import { inFile, type Imported, type SourceFile } from '../result';
import { noteUnknown, numberOf, Translation, type Entry } from '../translation';

const UNIT_MS = { second: 1_000, minute: 60_000, hour: 3_600_000, day: 86_400_000 };
const UNITS = Object.keys(UNIT_MS) as (keyof typeof UNIT_MS)[];

/** `s`, `sec`, `Second` and `seconds` are one unit. */
function unitOf(text: unknown): unknown {
  if (typeof text !== 'string') return text;
  const start = text
    .trim()
    .toLowerCase()
    .replace(/(?<=...)s$/, '');
  return UNITS.find((unit) => [unit, unit[0], unit.slice(0, 3)].includes(start)) ?? text;
}

const count = z.preprocess(numberOf, z.int('must be a whole number').min(0));
const method = z
  .string()
  .trim()
  .toUpperCase()
  .regex(/^([A-Z-]+|\*)$/, 'must be one HTTP method');

const itemSchema = z.looseObject({
  name: z.string().nullish(),
  path: z
    .string()
    .trim()
    .regex(/^(\/|\*$)/, 'must start with "/"'),
  method: z.union([method, z.array(method).min(1)]).nullish(),
  limit: count,
  burst: count.nullish(),
  unit: z.preprocess(unitOf, z.enum(UNITS, `must be one of ${UNITS.join(', ')}`)),
});
const sectionSchema = z.looseObject({
  enabled: z.boolean().optional(),
  rules: z.array(itemSchema).max(LIMITS.rules, `are past the limit of ${LIMITS.rules}`),
});
const fileSchema = z.looseObject({ rate_limit: sectionSchema });

function translate(item: z.infer<typeof itemSchema>, entry: Entry, enabled: boolean): void {
  const { name, path, limit, burst, unit } = item;
  const methods = listOf(item.method ?? undefined);
  const anyMethod = methods.some((one) => ['*', 'ANY', 'ALL'].includes(one));
  noteUnknown(entry, item, Object.keys(itemSchema.shape));
  if (item.method === null) entry.note('method', 'is empty, so the rule holds for every method');
  if (burst === 0)
    entry.note('burst', 'is left out: a bucket holds at least 1, and this one its limit');
  entry.add(
    name ||
      [...methods, path]
        .join('-')
        .toLowerCase()
        .replace(/[^\p{L}\d.]+/gu, '-'),
    {
      kind: 'rate',
      match: {
        method: anyMethod ? undefined : (item.method ?? undefined),
        path: pathTemplate(path, (message) => entry.note('path', message)),
      },
      mode: enabled ? undefined : 'off',
      limit,
      per: formatDuration(UNIT_MS[unit]),
      burst: burst || undefined,
      // Middleware of this kind counts in its own process.
      scope: 'instance',
    },
  );
}

/** Translates the short list of paths and limits that hand-written middleware often reads. */
export function importList(files: readonly SourceFile[]): Imported {
  const translation = new Translation();
  for (const file of files) {
    const config = inFile(file.name, () =>
      parseText(file.text, (value) => validateWith(fileSchema, value), new Set(['name'])),
    );
    const { rules, enabled = true } = config.rate_limit;
    noteUnknown(translation.entry(file, []), config, ['rate_limit']);
    noteUnknown(translation.entry(file, ['rate_limit']), config.rate_limit, ['rules', 'enabled']);
    for (const [index, item] of rules.entries()) {
      translate(item, translation.entry(file, ['rate_limit', 'rules', index]), enabled);
    }
  }
  return translation.finish(files);
}
