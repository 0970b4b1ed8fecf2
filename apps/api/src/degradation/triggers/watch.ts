import { durationMs, presetsUpTo, TRIGGER_DEFAULTS } from '@spillway/contracts';
import type { LiveState, Preset, Trigger, TriggerStatus } from '@spillway/contracts';
import { keyedTriggers, type KeyedTrigger } from './keyed-triggers';
import { heldForMs, type Reading } from './reading';
import { advance, hasHeld, UNSEEN, type Spell } from './spell';

/** The calm that ends a silence. */
const CLEARED_MS = 3_000;

const SUBJECTS = {
  p99: 'P99',
  'error-rate': 'Error rate',
  qps: 'QPS',
  cpu: 'CPU',
  'event-loop-delay': 'Event-loop delay',
};

function describe(trigger: Trigger): string {
  const where = 'resource' in trigger && trigger.resource ? ` on ${trigger.resource}` : '';
  const condition =
    trigger.kind === 'breaker-open'
      ? `Breaker ${trigger.rule} open`
      : `${SUBJECTS[trigger.kind]} above ${trigger.above}`;
  return `${condition}${where} for ${trigger.for ?? TRIGGER_DEFAULTS.for}`;
}

/** A change of level. No preset means level 0. */
export interface Step {
  preset: Preset | undefined;
  reason: string;
}

/** One service's triggers, as a state machine that is fed a second at a time. It has no clock or I/O. */
export class Watch {
  private spells = new Map<string, Spell>();

  observe(presets: readonly Preset[], read: (trigger: Trigger) => Reading): void {
    this.spells = new Map(
      keyedTriggers(presets).map(({ key, trigger }) => [
        key,
        advance(this.spellOf(key), read(trigger)),
      ]),
    );
  }

  /** The change of level that is due, if any. */
  step(
    presets: readonly Preset[],
    active: LiveState | undefined,
    silenced: ReadonlySet<string>,
    nowMs: number,
  ): Step | undefined {
    const { level = 0, automatic = true } = active?.patch.degradation ?? {};
    if (!automatic) return undefined;
    const relevant = keyedTriggers(presets)
      .filter(({ key, preset }) => preset.level >= level && !silenced.has(key))
      .sort((a, b) => b.preset.level - a.preset.level);
    const firing = relevant.find((keyed) => keyed.preset.level > level && this.fires(keyed));
    if (firing) return { preset: firing.preset, reason: describe(firing.trigger) };
    if (!active) return undefined;

    const spell = presetsUpTo(presets, level).at(-1)?.recoverAfter ?? TRIGGER_DEFAULTS.recoverAfter;
    const calmMs = Math.min(
      nowMs - active.sinceMs,
      ...relevant
        .map(({ key }) => this.spellOf(key))
        .map(({ last, calmMs }) => (last === 'calm' ? calmMs : 0)),
    );
    if (calmMs < durationMs(spell)) return undefined;
    return { preset: presetsUpTo(presets, level - 1).at(-1), reason: `Calm for ${spell}` };
  }

  /** The silences that are over: their condition has cleared, or their trigger is gone. */
  cleared(presets: readonly Preset[], silenced: ReadonlySet<string>): string[] {
    const present = new Set(keyedTriggers(presets).map(({ key }) => key));
    return [...silenced].filter(
      (key) => !present.has(key) || this.spellOf(key).calmMs >= CLEARED_MS,
    );
  }

  statuses(presets: readonly Preset[], silenced: ReadonlySet<string>): TriggerStatus[] {
    return keyedTriggers(presets).map((keyed) => ({
      preset: keyed.preset.name,
      index: keyed.index,
      state: this.stateOf(keyed, silenced),
    }));
  }

  private stateOf(keyed: KeyedTrigger, silenced: ReadonlySet<string>): TriggerStatus['state'] {
    const { last, heldMs } = this.spellOf(keyed.key);
    if (last === 'calm') return 'calm';
    if (silenced.has(keyed.key)) return 'silenced';
    if (last === 'missing') return 'no-data';
    return heldMs >= heldForMs(keyed.trigger) ? 'firing' : 'holding';
  }

  private fires({ key, trigger }: KeyedTrigger): boolean {
    return hasHeld(this.spellOf(key), heldForMs(trigger));
  }

  private spellOf(key: string): Spell {
    return this.spells.get(key) ?? UNSEEN;
  }
}
