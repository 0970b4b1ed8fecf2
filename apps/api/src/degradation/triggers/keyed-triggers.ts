import { canonicalJson, type Preset, type Trigger } from '@spillway/contracts';

export interface KeyedTrigger {
  /** Survives a rename of the preset and a reordering. An edited trigger starts afresh. */
  key: string;
  preset: Preset;
  index: number;
  trigger: Trigger;
}

export function keyedTriggers(presets: readonly Preset[] = []): KeyedTrigger[] {
  return presets.flatMap((preset) =>
    (preset.triggers ?? []).map((trigger, index) => ({
      key: `${preset.level} ${canonicalJson(trigger)}`,
      preset,
      index,
      trigger,
    })),
  );
}
