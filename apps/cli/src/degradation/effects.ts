import { listOf, type Match, type Preset } from '@spillway/contracts';

function describeMatches(matches: Match | Match[]): string {
  const describe = (match: Match): string =>
    Object.entries(match)
      .map(([attribute, values]) => `${attribute} is ${listOf(values).join(' or ')}`)
      .join(' and ');
  return listOf<Match>(matches).map(describe).join(', or ');
}

/** What one preset changes, a line each. */
export function effectsOf({ features, rules, refuse, readOnly, except }: Preset): string[] {
  const set = (what: string, value: unknown): string => `sets ${what} to ${JSON.stringify(value)}`;
  return [
    ...Object.entries(features ?? {}).map(([name, value]) => set(`feature ${name}`, value)),
    ...Object.entries(rules ?? {}).flatMap(([rule, patch]) =>
      Object.entries(patch).map(([field, value]) => set(`${field} of rule ${rule}`, value)),
    ),
    ...listOf<Match>(refuse).map((match) => `refuses requests where ${describeMatches(match)}`),
    ...(readOnly ? ['refuses writes'] : []),
    ...(listOf<Match>(except).length > 0
      ? [`spares requests where ${describeMatches(except!)}`]
      : []),
  ];
}
