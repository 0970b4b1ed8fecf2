import { WEEKDAYS, type Schedule } from '@spillway/contracts';
import { describeFeature, describePatch } from '../degradation/describe';

export const SCHEDULE_COLOR = 'cyan';

const list = new Intl.ListFormat('en');

export const dayLabel = (day: string): string => day[0]!.toUpperCase() + day.slice(1);

/** In the schedule's own zone, as it was written. */
export function describeWhen({ days, from, until, timeZone }: Schedule): string {
  if (!days) return `${`From ${from} until ${until}`.replace(/(\d)T/gi, '$1 ')} (${timeZone}).`;
  const named = WEEKDAYS.filter((day) => days.includes(day)).map(dayLabel);
  const every = named.length === WEEKDAYS.length ? 'day' : list.format(named);
  return `Every ${every} from ${from} until ${until}${until < from ? ' the next day' : ''} (${timeZone}).`;
}

export function describeChanges({ factor, factorOn, rules = {}, features = {} }: Schedule): string {
  const scaled = factorOn ? `The limits of ${list.format(factorOn)} are` : 'All limits are';
  return [
    ...(factor ? [`${scaled} multiplied by ${factor}.`] : []),
    ...Object.entries(rules).map(([name, patch]) => describePatch(name, patch)),
    ...Object.entries(features).map(
      ([name, value]) => `Feature ${name} is ${describeFeature(value)}.`,
    ),
  ].join(' ');
}

export function describeSchedule(schedule: Schedule): string {
  return `${describeWhen(schedule)} ${describeChanges(schedule)}`;
}
