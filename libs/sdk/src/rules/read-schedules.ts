import { LIMITS, nameSchema, scheduleSchema, validateWith } from '@spillway/contracts';
import type { Schedule } from '@spillway/contracts';
import { z } from 'zod';
import { unlessUnchanged } from './read-degradation';
import { readItem } from './read-item';

const anySchedulesSchema = z.object({ schedules: z.array(z.unknown()).max(LIMITS.schedules) });
const anyScheduleSchema = z.object({ name: nameSchema });

export const readSchedules = unlessUnchanged<Schedule[]>((raw, previous, skipped) =>
  validateWith(anySchedulesSchema, { schedules: raw }).schedules.flatMap((one, index) => {
    const read = readItem(scheduleSchema, one, ['schedules', index], anyScheduleSchema);
    if ('item' in read) return read.item;
    const { name } = read.outline;
    skipped.push({ rule: `(schedule ${name})`, reason: read.novelty });
    return previous?.find((schedule) => schedule.name === name) ?? [];
  }),
);
