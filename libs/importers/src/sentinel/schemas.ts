import { z } from 'zod';
import { numberOf } from '../translation';

/** What a dashboard adds to an export, and fields that Sentinel itself no longer reads. */
export const BOOKKEEPING = [
  'id',
  'app',
  'ip',
  'port',
  'gmtCreate',
  'gmtModified',
  'passCount',
  'cut',
];

const NUMBER = 'must be a number';

const number = (schema: z.ZodNumber): z.ZodType<number> => z.preprocess(numberOf, schema);
const amount = number(z.number(NUMBER).min(0));
const whole = (least: number): z.ZodType<number> => number(z.number(NUMBER).int().min(least));
const ratio = number(z.number(NUMBER).min(0).max(1));

/** A number that stands for one of `meanings`, by its place. */
function code<const Meaning extends string>(...meanings: Meaning[]): z.ZodType<Meaning> {
  const message = `must be ${meanings.map((meaning, index) => `${index} (${meaning})`).join(', ')}`;
  const index = z.number(message).int(message).min(0, message).lt(meanings.length, message);
  return number(index).transform((place) => meanings[place]!);
}

const everyRule = {
  resource: z.string().regex(/\S/, 'must not be empty'),
  regex: z.boolean().default(false),
  limitApp: z
    .string()
    .trim()
    .overwrite((app) => app.replace(/^(default|other)$/i, (word) => word.toLowerCase()))
    .default('default'),
};

const everyLimit = {
  ...everyRule,
  count: amount,
  grade: code('concurrency', 'QPS').default('QPS'),
  controlBehavior: code('reject', 'warm-up', 'pace', 'warm-up and pace').default('reject'),
  clusterMode: z.boolean().default(false),
  clusterConfig: z
    .looseObject({
      thresholdType: code('for each instance', 'global').optional(),
      fallbackToLocalWhenFail: z.boolean().optional(),
      windowIntervalMs: whole(1).optional(),
    })
    .optional(),
};

const flow = z.looseObject({
  ...everyLimit,
  strategy: code('direct', 'related', 'chain').default('direct'),
  refResource: z.string().optional(),
  warmUpPeriodSec: whole(0).default(10),
  maxQueueingTimeMs: whole(0).default(500),
});

const parameter = z.looseObject({
  ...everyLimit,
  paramIdx: number(z.number(NUMBER).int()),
  burstCount: whole(0).default(0),
  durationInSec: whole(1).default(1),
  maxQueueingTimeMs: whole(0).default(0),
  paramFlowItemList: z
    .array(z.object({ object: z.union([z.string(), z.number(), z.boolean()]), count: whole(0) }))
    .default([]),
});

const degrade = z
  .looseObject({
    ...everyRule,
    grade: code('slow ratio', 'error ratio', 'error count').default('slow ratio'),
    count: amount,
    timeWindow: whole(1),
    minRequestAmount: whole(1).default(5),
    slowRatioThreshold: ratio.default(1),
    statIntervalMs: whole(1).default(1_000),
  })
  .refine(({ grade, count }) => grade !== 'error ratio' || count <= 1, {
    path: ['count'],
    error: 'must be a ratio, from 0 to 1',
  });

/** Negative means unset. */
const threshold = number(z.number(NUMBER)).default(-1);

export const THRESHOLDS = {
  highestSystemLoad: threshold,
  highestCpuUsage: number(z.number(NUMBER).max(1, 'must be a ratio, from 0 to 1')).default(-1),
  qps: threshold,
  avgRt: threshold,
  maxThread: threshold,
};
const system = z.looseObject({ ...THRESHOLDS, limitApp: z.string().optional() });

const authority = z.looseObject({
  ...everyRule,
  limitApp: z.string().regex(/[^\s,]/, 'must name at least one origin'),
  strategy: code('allow', 'deny').default('allow'),
});

export const SCHEMAS = { flow, parameter, degrade, system, authority };
export type Kind = keyof typeof SCHEMAS;
export type Source<K extends Kind> = z.infer<(typeof SCHEMAS)[K]>;
