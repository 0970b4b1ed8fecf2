import { Injectable } from '@nestjs/common';
import { fieldIssue, PolicyError, spanOf, validatePolicy } from '@spillway/contracts';
import type { SavedService, Schedule, ServiceRef, ServiceSchedules } from '@spillway/contracts';
import { Policies, type Edit } from '../policies/policies';
import { Snapshots } from '../snapshots/snapshots';

type Author = Pick<Edit, 'author' | 'reason'>;

const refusal = (message: string): PolicyError => new PolicyError([fieldIssue([], message)]);

/** Schedules across services. Each is part of its service's policy, so a change is a revision. */
@Injectable()
export class Schedules {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly policies: Policies,
  ) {}

  async list(sees: (ref: ServiceRef) => boolean): Promise<ServiceSchedules[]> {
    const all = await Promise.all(
      this.snapshots
        .services()
        .filter(sees)
        .map(async (ref) => ({
          service: ref.service,
          schedules: (await this.snapshots.get(ref)).policy?.schedules ?? [],
        })),
    );
    return all
      .filter(({ schedules }) => schedules.length > 0)
      .sort((a, b) => (a.service < b.service ? -1 : 1));
  }

  add(refs: readonly ServiceRef[], by: Author, schedule: Schedule): Promise<SavedService[]> {
    if (!spanOf(schedule, Date.now())) {
      throw new PolicyError([fieldIssue(['schedule', 'until'], 'has passed already')]);
    }
    return this.rewrite(refs, by, (schedules) => [...schedules, schedule]);
  }

  remove(refs: readonly ServiceRef[], by: Author, name: string): Promise<SavedService[]> {
    return this.rewrite(refs, by, (schedules) => {
      const others = schedules.filter((schedule) => schedule.name !== name);
      if (others.length === schedules.length) throw refusal(`no schedule is named "${name}"`);
      return others;
    });
  }

  private async rewrite(
    refs: readonly ServiceRef[],
    { author, reason }: Author,
    change: (schedules: Schedule[]) => Schedule[],
  ): Promise<SavedService[]> {
    const saved = await this.policies.rewriteAll(refs, author, reason, ({ service, policy }) => {
      try {
        if (!policy) throw refusal('it has no policy in this environment');
        const { schedules: before = [], ...rest } = policy;
        const schedules = change(before);
        return validatePolicy(schedules.length > 0 ? { ...rest, schedules } : rest);
      } catch (error) {
        if (!(error instanceof PolicyError)) throw error;
        throw new PolicyError(
          error.issues.map(({ message }) => fieldIssue(['services'], `${service}: ${message}`)),
        );
      }
    });
    return saved.map(({ service, revision }) => ({ service, revision }));
  }
}
