import { COHORTS, type Group } from '@spillway/contracts';

/** How a request stands to one experiment. A request outside it is treated as control, and not counted. */
export const OUTSIDE = 0;
export const CONTROL = 1;
export const TREATMENT = 2;
export type Side = typeof OUTSIDE | typeof CONTROL | typeof TREATMENT;

export const SIDES = ['outside', 'control', 'treatment'] as const;
export type SideName = (typeof SIDES)[number];
export const SIDE_OF = { outside: OUTSIDE, control: CONTROL, treatment: TREATMENT } as const;

/** A side and a cohort in one small integer, so that assigning allocates nothing. */
export type Place = number;
export const PLACES = COHORTS << 2;

export function placeOn(side: Side, hash: number): Place {
  return ((hash & (COHORTS - 1)) << 2) | side;
}

export function sideOf(place: Place): Side {
  return (place & 3) as Side;
}

export function cohortOf(place: Place): number {
  return place >> 2;
}

export function groupOf(place: Place): Group {
  return sideOf(place) === TREATMENT ? 'treatment' : 'control';
}
