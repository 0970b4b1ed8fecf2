import {
  bucketOf,
  COHORT_ERRORS,
  COHORT_REFUSED,
  COHORT_REQUESTS,
  COHORT_SLOTS,
  COHORTS,
  cohortSlotOf,
  packHistogram,
  type Direction,
  type Group,
  type GroupReport,
} from '@spillway/contracts';
import type { Decision, Outcome } from '../decision';
import { ResourceStats } from '../stats/resource-stats';
import { cohortOf, type Place } from './place';

/** The traffic of one group in one direction since the last report, in all and by cohort. */
export class GroupStats {
  private readonly traffic = new ResourceStats();
  private readonly cohorts = new Int32Array(COHORTS * COHORT_SLOTS);

  constructor(
    private readonly group: Group,
    private readonly direction: Direction,
  ) {}

  /** -1 takes an admission back. */
  admit(place: Place, calls: number): void {
    this.traffic.admitted += calls;
    this.cohorts[cohortOf(place) * COHORT_SLOTS + COHORT_REQUESTS]! += calls;
  }

  refuse(place: Place, { rule, reason }: Decision): void {
    const first = cohortOf(place) * COHORT_SLOTS;
    this.traffic.refuse(rule!, reason!);
    this.cohorts[first + COHORT_REQUESTS]!++;
    this.cohorts[first + COHORT_REFUSED]!++;
  }

  end(place: Place, outcome: Outcome, durationMs: number): void {
    if (outcome === 'ignored') return;
    const first = cohortOf(place) * COHORT_SLOTS;
    this.traffic.time(durationMs);
    this.cohorts[first + cohortSlotOf(bucketOf(durationMs))]!++;
    if (outcome !== 'failure') return;
    this.traffic.errors++;
    this.cohorts[first + COHORT_ERRORS]!++;
  }

  drain(experiment: string): GroupReport[] {
    const report = this.traffic.drain('', this.direction);
    if (!report) return [];
    const { resource, inFlight, ...figures } = report;
    const cohorts = packHistogram(this.cohorts);
    // An admission that was taken back after its report is owed by the next one.
    this.cohorts.forEach((count, slot) => count > 0 && (this.cohorts[slot] = 0));
    return [{ experiment, group: this.group, ...figures, cohorts }];
  }
}
