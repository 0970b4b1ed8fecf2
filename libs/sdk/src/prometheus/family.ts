import type { Metric } from 'prom-client';

export type Labels = Readonly<Record<string, string>>;

export interface Sample {
  labels: Labels;
  value: number;
  /** What a histogram adds to its family's name. */
  suffix?: '_bucket' | '_sum' | '_count';
}

/** A metric, and how to read its series from a source. */
export interface Family<Source> {
  name: string;
  type: 'counter' | 'gauge' | 'histogram';
  help: string;
  read(source: Source): Sample[];
}

/** One series without labels of its own, or none: what is unknown is a gap, never a zero. */
export function single(value: number | null | undefined): Sample[] {
  return value === null || value === undefined ? [] : [{ labels: {}, value }];
}

/**
 * A family in the shape that a registry renders. prom-client's own classes will not do: a histogram
 * takes no ready-made counts, and label values that hold a comma can be taken for one another.
 */
export function metricOf<Source>(
  prefix: string,
  family: Family<Source>,
  sources: () => Iterable<readonly [Labels, Source]>,
): Metric {
  const { type, help } = family;
  const name = prefix + family.name;
  const metric = {
    name,
    type,
    // For Node's cluster module: a level or a target is not added up over workers.
    aggregator: /(_level|_revision|_target_\w+)$/.test(name) ? 'max' : 'sum',
    reset(): void {},
    async get() {
      const values = [...sources()].flatMap(([shared, source]) =>
        family.read(source).map(({ labels, value, suffix }) => ({
          labels: { ...shared, ...labels },
          value,
          ...(suffix && { metricName: name + suffix }),
        })),
      );
      // An OpenMetrics registry renames a counter in place.
      return { name: this.name, type, help, aggregator: this.aggregator, values };
    },
  };
  return metric as unknown as Metric;
}
