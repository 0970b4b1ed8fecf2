import { z } from 'zod';
import { LIMITS } from '../limits';
import { nameSchema, textSchema } from '../names';
import { featureSchema } from './feature';
import { rulePatchesSchema } from './rule-patch';
import { isTimeZone } from './zoned-time';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

const TIME_OF_DAY = /^(([01]\d|2[0-3]):[0-5]\d|24:00)$/;
const DATE_AND_TIME = /^2\d{3}-\d\d-\d\d[T ]\d\d:\d\d$/i;

/** `22:30` as the time since midnight; NaN for anything else. */
export function timeOfDayMs(text: string): number {
  return TIME_OF_DAY.test(text) ? Date.parse(`1970-01-01T${text}Z`) : NaN;
}

/** `2030-11-29 08:00` as a local time; NaN for anything else, 30 February included. */
export function dateAndTimeMs(text: string): number {
  const date = text.slice(0, 10);
  const midnight = new Date(DATE_AND_TIME.test(text) ? date : NaN);
  return midnight.toJSON()?.startsWith(date)
    ? midnight.getTime() + timeOfDayMs(text.slice(11))
    : NaN;
}

const momentSchema = z
  .string('must be text, such as "2030-11-29 08:00" or "08:00"')
  .describe('In `timeZone`: a date and time, or with `days` a time of day.');

const scheduleShapeSchema = z.strictObject({
  name: nameSchema,
  description: textSchema(500).optional(),
  timeZone: z.string().max(100).describe('An IANA name, such as Europe/Berlin.'),
  days: z
    .array(z.string().toLowerCase().pipe(z.enum(WEEKDAYS)))
    .min(1)
    .max(7)
    .optional()
    .describe('The days on which it starts each week. Without them it happens once.'),
  from: momentSchema,
  until: momentSchema,
  factor: z.number().min(0.001).max(1_000).optional().describe('Multiplies limits and bursts.'),
  factorOn: z
    .array(nameSchema)
    .min(1)
    .max(LIMITS.rules)
    .optional()
    .describe('The rules that `factor` applies to. Without it, every rate and concurrency rule.'),
  rules: rulePatchesSchema.optional(),
  features: z.record(nameSchema, featureSchema).optional(),
});
export type Schedule = z.infer<typeof scheduleShapeSchema>;

/** A change that holds for one span of time, or for a span each week. */
export const scheduleSchema = scheduleShapeSchema.superRefine((schedule, context) => {
  const refuse = (when: unknown, field: keyof Schedule, message: string): void => {
    if (when) context.addIssue({ code: 'custom', path: [field], message });
  };
  if (!isTimeZone(schedule.timeZone)) {
    // As an unknown choice, so that an SDK with older zone data skips this schedule alone.
    const message = 'must be an IANA time zone, such as Europe/Berlin or UTC';
    context.addIssue({ code: 'invalid_value', values: [], path: ['timeZone'], message });
  }
  const { days, factor, factorOn, rules, features } = schedule;
  const [fromMs, untilMs] = [schedule.from, schedule.until].map(days ? timeOfDayMs : dateAndTimeMs);
  const expected = days
    ? 'must be a time of day, such as "08:00", since the schedule has "days"'
    : 'must be a date and time with no offset, such as "2030-11-29 08:00", or else give "days"';
  refuse(Number.isNaN(fromMs), 'from', expected);
  refuse(Number.isNaN(untilMs), 'until', expected);
  refuse(!days && untilMs! <= fromMs!, 'until', 'must be after "from"');
  refuse(days && schedule.from === '24:00', 'from', 'must be before 24:00');
  refuse(days && untilMs === fromMs, 'until', 'equals "from"; a whole day is 00:00 to 24:00');
  refuse(factorOn && !factor, 'factor', 'is required with "factorOn"');
  const changesSomething = factor ?? factorOn ?? Object.keys({ ...rules, ...features }).length;
  refuse(!changesSomething, 'factor', 'is required, unless "rules" or "features" change something');
});
