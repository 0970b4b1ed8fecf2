import {
  baggageSchema,
  experimentSchema,
  LIMITS,
  nameSchema,
  validateWith,
} from '@spillway/contracts';
import type { BaggageSettings, Experiment } from '@spillway/contracts';
import { z } from 'zod';
import { unlessUnchanged } from './read-degradation';
import { readItem } from './read-item';

const anyExperimentsSchema = z.object({
  experiments: z.array(z.looseObject({})).max(LIMITS.experiments),
});
const anyExperimentSchema = z.object({ name: nameSchema });

export const readExperiments = unlessUnchanged<Experiment[]>((raw, previous, skipped) => {
  const names = new Set<string>();
  const { experiments } = validateWith(anyExperimentsSchema, { experiments: raw });
  return experiments.flatMap((whole, index) => {
    // The server runs guardrails, so one that is new there must not hold an experiment back here.
    const { guardrails, ...enforced } = whole;
    const read = readItem(experimentSchema, enforced, ['experiments', index], anyExperimentSchema);
    const { name } = 'item' in read ? read.item : read.outline;
    if (names.has(name)) throw new Error(`experiments[${index}]: another is named "${name}"`);
    names.add(name);
    if ('item' in read) return read.item;
    skipped.push({ rule: `(experiment ${name})`, reason: read.novelty });
    return previous?.find((experiment) => experiment.name === name) ?? [];
  });
});

/** A setting that this version cannot read may have narrowed the trust, so then nobody is trusted. */
export const readBaggage = unlessUnchanged<BaggageSettings>((raw, _previous, skipped) => {
  const read = readItem(baggageSchema, raw, ['baggage'], z.object({}));
  if ('item' in read) return read.item;
  skipped.push({ rule: '(baggage)', reason: read.novelty });
  return undefined;
});
