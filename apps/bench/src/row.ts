/** One comparison, measured in one run. */
export interface Row {
  /** What was measured, such as "Decision on one of 8,192 keys". */
  work: string;
  /** Spillway's figure with its unit, such as "84 ns". */
  spillway: string;
  /** The peer or floor and its figure, such as "limiter 127 ns". Empty when there is none. */
  peer: string;
  /** The ratio or value that the target is about, such as "1.5× faster". */
  result: string;
  /** Such as "2×". Empty for a figure that is only reported. */
  target: string;
  /** Undefined when there is no target. */
  met?: boolean;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

export interface Figure {
  name: string;
  value: number;
}

export function formatFigure(value: number, unit: string): string {
  return `${value.toLocaleString('en', { maximumSignificantDigits: 3 })} ${unit}`;
}

/** A row whose target is to be `times` better than a peer. A unit with "/s" is better when higher. */
export function beside(
  work: string,
  unit: string,
  ours: number,
  peer: Figure,
  times?: number,
): Row {
  const ratio = unit.includes('/s') ? ours / peer.value : peer.value / ours;
  return {
    work,
    spillway: formatFigure(ours, unit),
    peer: `${peer.name} ${formatFigure(peer.value, unit)}`,
    result: `${ratio.toFixed(2)}×`,
    target: times === undefined ? '' : `${times}×`,
    met: times === undefined ? undefined : ratio >= times,
  };
}
