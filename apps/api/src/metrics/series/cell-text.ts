import { HISTOGRAM_BUCKETS, type PackedHistogram } from '@spillway/contracts';
import { emptyCell, FIGURES, sumCells, type Cell } from './cell';

/**
 * A cell at rest, in memory, Redis and Postgres: a line of JSON, then the histogram as gaps between
 * buckets and counts, in base-32 digits of one character each. That is two or three bytes a bucket,
 * where an array takes sixteen.
 */
export type CellText = string;

const BASE = 32;
/** A number's last digit is counted from the first code, the digits before it from the second. */
const LAST_DIGIT = 40;
const INNER_DIGIT = 93;
const MAX_DIGITS = 11;

const digits = Buffer.alloc(HISTOGRAM_BUCKETS * 2 * MAX_DIGITS);

export function toText(cell: Cell): CellText {
  const figures = FIGURES.map((figure) => cell[figure]);
  while (figures.at(-1) === 0) figures.pop();
  // Unlike `+`, joining gives one flat string that holds on to none of its parts.
  return [JSON.stringify([cell.blamed, ...figures]), histogramToText(cell.latency)].join('\n');
}

export function fromText(text: CellText): Cell {
  const cell = withoutLatency(text);
  cell.latency = histogramFromText(text, text.indexOf('\n') + 1);
  return cell;
}

/** Much cheaper than `fromText`, for readers that need no quantile. */
export function withoutLatency(text: CellText): Cell {
  const head = JSON.parse(text.slice(0, text.indexOf('\n'))) as [Cell['blamed'], ...number[]];
  const cell = emptyCell();
  cell.blamed = head[0];
  for (let i = 1; i < head.length && i <= FIGURES.length; i++) {
    cell[FIGURES[i - 1]!] = head[i] as number;
  }
  return cell;
}

export function sumTexts(texts: readonly CellText[]): CellText {
  return texts.length === 1 ? texts[0]! : toText(sumCells(texts.map(fromText)));
}

function histogramToText(packed: PackedHistogram): string {
  let length = 0;
  for (let i = 0; i < packed.length; i++) {
    const isGap = i > 0 && i % 2 === 0;
    let rest = isGap ? packed[i]! - packed[i - 2]! : Math.min(packed[i]!, Number.MAX_SAFE_INTEGER);
    for (; rest >= BASE; rest = Math.floor(rest / BASE)) {
      digits[length++] = INNER_DIGIT + (rest % BASE);
    }
    digits[length++] = LAST_DIGIT + rest;
  }
  return digits.toString('latin1', 0, length);
}

function histogramFromText(text: string, start: number): PackedHistogram {
  const packed: PackedHistogram = [];
  let bucket = 0;
  let value = 0;
  let weight = 1;
  for (let i = start; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= INNER_DIGIT) {
      value += (code - INNER_DIGIT) * weight;
      weight *= BASE;
      continue;
    }
    value += (code - LAST_DIGIT) * weight;
    packed.push(packed.length % 2 === 0 ? (bucket += value) : value);
    value = 0;
    weight = 1;
  }
  return packed;
}
