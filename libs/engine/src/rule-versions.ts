// Experiments and presets can give one rule several versions, each for some of the requests.
import { patched, patchFor, type Experiment, type Preset, type Rule } from '@spillway/contracts';
import type { Resolved, Treatment, Variants } from './resolved';

/** Gives a rule as it holds for a request that `presets` apply to. */
type Finish = (rule: Rule, presets: readonly Preset[]) => Rule;

function variantsOf(rule: Rule, presets: readonly Preset[], finish: Finish): Variants | undefined {
  const sparing = presets.filter((preset) => preset.except && patchFor(rule, preset.rules));
  if (sparing.length === 0) return undefined;
  const rules = Array.from({ length: 2 ** sparing.length }, (_, mask) => {
    const spared = sparing.filter((_, bit) => mask & (1 << bit));
    return finish(
      rule,
      presets.filter((preset) => !spared.includes(preset)),
    );
  });
  return { excepts: sparing.map((preset) => preset.except!), rules };
}

export function versionsOf(
  stated: readonly Rule[],
  experiments: readonly Experiment[],
  presets: readonly Preset[],
  finish: Finish,
): Pick<Resolved, 'rules' | 'variants' | 'treatments'> {
  const variants = new Map<string, Variants>();
  for (const rule of presets.length > 0 ? stated : []) {
    const found = variantsOf(rule, presets, finish);
    if (found) variants.set(rule.name, found);
  }
  const treatments = new Map<string, Treatment>();
  for (const experiment of experiments) {
    for (const control of stated.filter((rule) => patchFor(rule, experiment.rules))) {
      const rule = patched(control, experiment.rules);
      treatments.set(rule.name, {
        experiment,
        rule: finish(rule, presets),
        variants: variantsOf(rule, presets, finish),
      });
    }
  }
  return { rules: stated.map((rule) => finish(rule, presets)), variants, treatments };
}
