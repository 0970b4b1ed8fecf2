import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import { sumTexts, type CellText } from './cell-text';
import { entryOf, Groups } from './groups';

/** What some of a service's instances saw in one second. Slices of the same second add up. */
export interface Slice {
  /** As `serviceId` gives it. */
  service: string;
  secondMs: number;
  cells: [series: string, text: CellText][];
}

/** Reports, merged. The unit in which metrics travel between replicas and into Postgres. */
export interface Batch {
  slices: Slice[];
  /** The last report of each instance that is in here. */
  sequences: [instance: string, sequence: number][];
}

export function packBatch(batch: Batch): Buffer<ArrayBuffer> {
  // Copied, because zlib's result is a view that keeps a whole 16 KB chunk alive.
  return Buffer.from(deflateRawSync(JSON.stringify(batch), { level: constants.Z_BEST_SPEED }));
}

export function unpackBatch(bytes: Uint8Array): Batch {
  return JSON.parse(inflateRawSync(bytes).toString()) as Batch;
}

/** Collects the parts of each series of each second, to merge every one of them only once. */
export class SliceBuilder<Part> {
  private readonly services = new Map<string, Map<number, Groups<string, Part>>>();

  partsOf(service: string, secondMs: number): Groups<string, Part> {
    const seconds = entryOf(this.services, service, () => new Map());
    return entryOf(seconds, secondMs, () => new Groups());
  }

  build(merge: (parts: Groups<string, Part>) => Slice['cells']): Slice[] {
    return [...this.services].flatMap(([service, seconds]) =>
      [...seconds].map(([secondMs, parts]) => ({ service, secondMs, cells: merge(parts) })),
    );
  }
}

/** One slice for each second of each service. */
export function mergeBatches(batches: readonly Batch[]): Batch {
  const builder = new SliceBuilder<CellText>();
  for (const { service, secondMs, cells } of batches.flatMap((batch) => batch.slices)) {
    const parts = builder.partsOf(service, secondMs);
    for (const [series, text] of cells) parts.add(series, text);
  }
  return {
    slices: builder.build((parts) => [...parts].map(([series, all]) => [series, sumTexts(all)])),
    sequences: [...new Map(batches.flatMap((batch) => batch.sequences))],
  };
}
