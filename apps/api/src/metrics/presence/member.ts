import type { BreakerStatus, Instance, ServiceRef } from '@spillway/contracts';

export type MemberBreaker = Pick<BreakerStatus, 'rule' | 'resource'> &
  Omit<BreakerStatus['instances'][number], 'id' | 'name'> & {
    /** When a report last told of it opening, if that was in the last few seconds. */
    openedAtMs?: number;
    /** Set when the state is that of this experiment's treatment group alone. */
    experiment?: string;
  };

/** A connected instance, as the replica that holds its socket describes it to the others. */
export interface Member extends Omit<Instance, 'current'> {
  ref: ServiceRef;
  replica: string;
  /** Of the snapshot that it enforces. */
  hash: string | null;
  breakers: MemberBreaker[];
}
