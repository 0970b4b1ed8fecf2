import {
  featureSchema,
  LIMITS,
  nameSchema,
  presetSchema,
  validateWith,
  type Feature,
  type Preset,
  type SkippedRule,
} from '@spillway/contracts';
import { z } from 'zod';
import { readItem } from './read-item';

interface Read<Section> {
  section: Section | undefined;
  skipped: SkippedRule[];
}

/** What each section in force was read from. */
const origins = new WeakMap<object, { text: string; skipped: SkippedRule[] }>();

/** Most pushes leave a section as it was, and comparing its text costs far less than checking it. */
export function unlessUnchanged<Section extends object>(
  read: (
    raw: unknown,
    previous: Section | undefined,
    skipped: SkippedRule[],
  ) => Section | undefined,
): (raw: unknown, previous: Section | undefined) => Read<Section> {
  return (raw, previous) => {
    if (raw === undefined) return { section: undefined, skipped: [] };
    const text = JSON.stringify(raw);
    const origin = previous && origins.get(previous);
    if (origin?.text === text) return { section: previous, skipped: origin.skipped };
    const skipped: SkippedRule[] = [];
    const section = read(raw, previous, skipped);
    if (section) origins.set(section, { text, skipped });
    return { section, skipped };
  };
}

const anyFeaturesSchema = z.object({ features: z.record(nameSchema, z.unknown()) });
const anyFeatureSchema = z.object({});

export const readFeatures = unlessUnchanged<Record<string, Feature>>((raw, previous, skipped) => {
  const entries = Object.entries(validateWith(anyFeaturesSchema, { features: raw }).features);
  if (entries.length > LIMITS.features) {
    throw new Error(`features: past the limit of ${LIMITS.features}`);
  }
  const features: Record<string, Feature> = {};
  for (const [name, value] of entries) {
    const read = readItem(featureSchema, value, ['features', name], anyFeatureSchema);
    if ('item' in read) {
      features[name] = read.item;
      continue;
    }
    skipped.push({ rule: `(feature ${name})`, reason: read.novelty });
    if (previous && Object.hasOwn(previous, name)) features[name] = previous[name]!;
  }
  return features;
});

const anyPresetsSchema = z.object({ presets: z.array(z.looseObject({})) });
const anyPresetSchema = z.object({ name: nameSchema, level: z.int().min(1) });

/** A preset's last version is the one of the same level. */
export const readPresets = unlessUnchanged<Preset[]>((raw, previous, skipped) => {
  const levels = new Set<number>();
  return validateWith(anyPresetsSchema, { presets: raw }).presets.flatMap((whole, index) => {
    // The server runs triggers, so a kind that is new there must not hold a preset back here.
    const { triggers, recoverAfter, ...enforced } = whole;
    const read = readItem(presetSchema, enforced, ['presets', index], anyPresetSchema);
    const { name, level } = 'item' in read ? read.item : read.outline;
    if (levels.has(level)) throw new Error(`presets[${index}]: another has the level ${level}`);
    levels.add(level);
    if ('item' in read) return read.item;
    skipped.push({ rule: `(preset ${name})`, reason: read.novelty });
    return previous?.find((preset) => preset.level === level) ?? [];
  });
});
