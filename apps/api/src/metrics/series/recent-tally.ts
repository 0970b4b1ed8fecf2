import type { Tally } from '@spillway/contracts';
import { fromText, type CellText } from './cell-text';
import { TOTAL } from './series-name';
import type { ServiceSeconds } from './service-seconds';
import { addTally, emptyTally, tallyOf } from './tally';
import { floorTo, SECOND_MS } from './time';

const BLOCK_MS = 10 * SECOND_MS;

interface Block {
  texts: CellText[];
  targetMs: number | undefined;
  tally: Tally;
}

/**
 * Reading histograms is most of the cost, so each ten seconds are summed once. A block is known by
 * its first second, and goes when that does. A late report changes a text, which starts it afresh.
 */
const blocks = new WeakMap<object, Block>();

/** A service's calls over the seconds from `fromMs` and before `toMs` that memory holds. */
export function recentTally(
  seconds: Pick<ServiceSeconds, 'at'>,
  { fromMs, toMs }: { fromMs: number; toMs: number },
  targetMs: number | undefined,
): Tally {
  const sum = emptyTally();
  for (let atMs = fromMs; atMs < toMs;) {
    const endMs = Math.min(toMs, floorTo(atMs, BLOCK_MS) + BLOCK_MS);
    const texts: CellText[] = [];
    let first: object | undefined;
    for (; atMs < endMs; atMs += SECOND_MS) {
      const second = seconds.at(atMs);
      const text = second?.get(TOTAL);
      if (text === undefined) continue;
      first ??= second;
      texts.push(text);
    }
    if (first) addTally(sum, blockTally(first, texts, targetMs));
  }
  return sum;
}

function blockTally(first: object, texts: CellText[], targetMs: number | undefined): Tally {
  const known = blocks.get(first);
  const isSame =
    known?.texts.length === texts.length &&
    known.targetMs === targetMs &&
    known.texts.every((text, index) => text === texts[index]);
  if (isSame) return known.tally;
  const tally = emptyTally();
  for (const text of texts) addTally(tally, tallyOf(fromText(text), targetMs));
  blocks.set(first, { texts, targetMs, tally });
  return tally;
}
