// A preset can refuse a call that an admitted request makes. If the application then fails the
// request, that error is the preset's own doing, and must not keep the preset on.
import { presetRuleName, presetsUpTo, type Preset } from '@spillway/contracts';
import { fromText, type CellText } from '../../metrics/series/cell-text';
import { seriesName } from '../../metrics/series/series-name';

const OUTBOUND = seriesName('outbound', '');
/** A refusal and its error can fall on either side of a window's edge. */
const MIN_ERRORS_A_REFUSAL = 0.8;

/**
 * The names under which presets refuse: the limits that those in force set, and their own. Readings
 * run behind, so a preset that has just ended is among the latter.
 */
export function refusersAt(presets: readonly Preset[], level: number): Set<string> {
  const limits = presetsUpTo(presets, level)
    .flatMap(({ rules = {} }) => Object.entries(rules))
    .filter(([, patch]) => 'limit' in patch || 'mode' in patch);
  return new Set([...presets.map(presetRuleName), ...limits.map(([name]) => name)]);
}

/**
 * What is left of `errors` without those that `refusers` explain. A dependency with far more refusals
 * than there are errors has a fallback, and explains none. Nor does `resource` explain its own.
 */
export function unexplainedErrors(
  errors: number,
  seconds: readonly ReadonlyMap<string, CellText>[],
  refusers: ReadonlySet<string>,
  resource = '',
): number {
  if (errors === 0 || refusers.size === 0) return errors;
  const refusals = new Map<string, number>();
  for (const second of seconds) {
    for (const [series, text] of second) {
      if (!series.startsWith(OUTBOUND) || series === OUTBOUND + resource) continue;
      for (const [rule, count] of fromText(text).blamed) {
        if (refusers.has(rule)) refusals.set(series, (refusals.get(series) ?? 0) + count);
      }
    }
  }
  let left = errors;
  for (const count of [...refusals.values()].sort((a, b) => b - a)) {
    if (left >= count * MIN_ERRORS_A_REFUSAL) left = Math.max(0, left - count);
  }
  return left;
}
