import type { Alert } from '@spillway/contracts';
import { advance, hasHeld, UNSEEN, type Spell } from '../degradation/triggers/spell';
import type { Condition, Moment } from './conditions';

interface Track {
  condition: Condition;
  spell: Spell;
  /** Kept until the calm has lasted, so that a leader who comes late still learns of a short one. */
  episode?: { summary: string; lastHeldMs: number };
}

/** What Postgres holds of an alert. */
export interface Recorded {
  key: string;
  resolvedAt: Date | null;
}

export type Turn =
  | { fire: Condition; summary: string }
  /** `calmMs` is absent when the policy no longer has the condition. */
  | { resolve: string; calmMs?: number };

function follow({ condition, spell: before, episode }: Track, moment?: Moment): Track {
  const spell = advance(before, moment ? condition.read(moment) : 'missing');
  if (spell.calmMs >= condition.calmMs) return { condition, spell };
  if (!moment || !hasHeld(spell, condition.holdMs)) return { condition, spell, episode };
  const summary = episode?.summary ?? condition.describe(moment);
  return { condition, spell, episode: { summary, lastHeldMs: moment.secondMs } };
}

/** One service's alerts, as a state machine that is fed a second at a time. It has no clock or I/O. */
export class Lookout {
  private tracks = new Map<string, Track>();

  /** Conditions that it has already, on the same terms, go on from where they are. */
  watch(conditions: readonly Condition[]): void {
    this.tracks = new Map(
      conditions.map((condition) => {
        const old = this.tracks.get(condition.key);
        const kept = old?.condition.terms === condition.terms ? old : undefined;
        return [condition.key, { spell: UNSEEN, ...kept, condition }];
      }),
    );
  }

  /** Without a moment, the second is missing. */
  observe(moment: Moment | undefined): void {
    for (const [key, track] of this.tracks) this.tracks.set(key, follow(track, moment));
  }

  breakSpells(): void {
    for (const track of this.tracks.values()) track.spell = UNSEEN;
  }

  /** What must happen for the record to agree with what has been seen. */
  turns(recorded: readonly Recorded[]): Turn[] {
    const turns: Turn[] = [];
    const endsMs = new Map<string, number>();
    for (const { key, resolvedAt } of recorded) {
      endsMs.set(key, resolvedAt?.getTime() ?? Infinity);
      if (resolvedAt) continue;
      const track = this.tracks.get(key);
      if (!track) turns.push({ resolve: key });
      else if (track.spell.last === 'calm' && track.spell.calmMs >= track.condition.calmMs) {
        turns.push({ resolve: key, calmMs: track.condition.calmMs });
      }
    }
    for (const [key, track] of this.tracks) {
      const endMs = endsMs.get(key) ?? -Infinity;
      if (!track.episode || endMs === Infinity) continue;
      const { summary, lastHeldMs } = track.episode;
      if (lastHeldMs > endMs) turns.push({ fire: track.condition, summary });
      // An operator dismissed it, or the last leader saw its end a moment sooner.
      else track.episode = undefined;
    }
    return turns;
  }

  stateOf(key: string): Alert['state'] {
    const { last } = this.tracks.get(key)?.spell ?? UNSEEN;
    return last === 'missing' ? 'no-data' : last === 'calm' ? 'clearing' : 'firing';
  }
}
