import { SECOND_MS } from '../../metrics/series/time';
import type { Reading } from './reading';

/** A shorter gap only pauses a spell, since an overloaded instance is the likeliest to skip a report. */
export const MAX_GAP_MS = 10_000;

/** How long a condition has held or been calm, counting only seconds with data. */
export interface Spell {
  last: Reading;
  heldMs: number;
  calmMs: number;
  missingMs: number;
}

export const UNSEEN: Spell = { last: 'missing', heldMs: 0, calmMs: 0, missingMs: 0 };

export function advance(spell: Spell, last: Reading): Spell {
  if (last === 'calm') return { ...UNSEEN, last, calmMs: spell.calmMs + SECOND_MS };
  if (last !== 'missing') return { ...UNSEEN, last, heldMs: spell.heldMs + SECOND_MS };
  const missingMs = spell.missingMs + SECOND_MS;
  return missingMs > MAX_GAP_MS ? UNSEEN : { ...spell, last, missingMs };
}

export const hasHeld = ({ last, heldMs }: Spell, forMs: number): boolean =>
  last === 'above' && heldMs >= forMs;
