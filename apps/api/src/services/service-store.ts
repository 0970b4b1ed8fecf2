import { randomUUID } from 'node:crypto';
import { ConflictException, Injectable } from '@nestjs/common';
import {
  LIMITS,
  serviceId,
  type LiveState,
  type Policy,
  type ServiceRef,
} from '@spillway/contracts';
import { Audit, type NewAuditEntry } from '../audit/audit';
import { newSecret } from '../auth/secrets';
import { Database, type Transaction } from '../database/database';
import { inForce, type LiveRow } from '../live/live-rows';
import { asLiveRow, stampWith, type ShadowRow } from '../shadow/environment-shadow';
import { runnable } from '../sla/template-rows';
import { Changes } from './changes';

const NEW_SERVICE_LOCK = 7_480_020;

/** For the transaction of a change to many services. */
export const MANY_TIMEOUT_MS = 60_000;

/** A new service would pass a stated limit. The message fits a WebSocket close frame. */
export class TooManyServices extends ConflictException {}

export interface ServiceHead extends ServiceRef {
  /** New with each change to the policy or live state. Stamps have no order. */
  stamp: string;
  revision: number;
}

export interface ServiceState extends ServiceHead {
  /** As it was saved. */
  policy: Policy | null;
  /** As it is pushed: with the terms and triggers of its SLA's template. */
  runnable: Policy | null;
  live: LiveState[];
  keySecret: string;
}

/** What a change did. With no audit entry, it must have changed nothing. */
export interface Outcome<T> {
  result: T;
  entries: Omit<NewAuditEntry, keyof ServiceRef>[];
}

type Work<T> = (tx: Transaction, current: ServiceState) => Promise<Outcome<T>>;
/** Opens the transaction of a change. */
type Transact = <R>(run: (tx: Transaction) => Promise<R>) => Promise<R>;

interface StateRow extends ServiceHead {
  policy: string | null;
  live: LiveRow[] | null;
  shadow: ShadowRow | null;
  keySecret: string;
}

@Injectable()
export class ServiceStore {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly changes: Changes,
  ) {}

  /** For a service that an instance names. Throws `TooManyServices`. */
  async register(ref: ServiceRef): Promise<void> {
    const isNew = await this.database.$transaction(async (tx) => {
      if (!(await this.insert(tx, ref))) return false;
      const where = { environment: ref.environment, revision: 0 };
      if ((await tx.service.count({ where })) <= LIMITS.servicesWithoutPolicy) return true;
      throw new TooManyServices(
        `An environment holds at most ${LIMITS.servicesWithoutPolicy} services without a policy. Check the service's name, or save its policy.`,
      );
    });
    if (isNew) this.changes.announce(ref);
  }

  /** Removes a service unless it has a policy or live state. A change under way keeps it. */
  async removeIfBlank(ref: ServiceRef): Promise<void> {
    const { count } = await this.database.$transaction(async (tx) => {
      await this.lock(tx, ref);
      return tx.service.deleteMany({
        where: { environment: ref.environment, name: ref.service, revision: 0, live: { none: {} } },
      });
    });
    if (count > 0) this.changes.announce(ref);
  }

  /** One statement, so the policy and the live state are those of the stamp. */
  async read(ref: ServiceRef, tx: Transaction = this.database): Promise<ServiceState | null> {
    const [row] = await tx.$queryRaw<StateRow[]>`
      SELECT s.environment, s.name AS service, s.revision, s.stamp, s.key_secret AS "keySecret",
        r.policy,
        (SELECT json_agg(l) FROM (
          SELECT *, expires_at AS "expiresAt" FROM live_states
          WHERE environment = s.environment AND service = s.name) l) AS live,
        (SELECT to_json(e) FROM (
          SELECT *, expires_at AS "expiresAt" FROM environment_shadows
          WHERE environment = s.environment) e) AS shadow
      FROM services s
      LEFT JOIN revisions r
        ON (r.environment, r.service, r.revision) = (s.environment, s.name, s.revision)
      WHERE s.environment = ${ref.environment} AND s.name = ${ref.service}`;
    if (!row) return null;
    const policy = row.policy === null ? null : (JSON.parse(row.policy) as Policy);
    const { shadow, ...head } = row;
    const live = inForce([...(row.live ?? []), ...(shadow ? [asLiveRow(shadow)] : [])]);
    const stamp = stampWith(row.stamp, shadow?.id);
    return { ...head, stamp, policy, runnable: policy && (await runnable(tx, policy)), live };
  }

  async heads(environment?: string, tx: Transaction = this.database): Promise<ServiceHead[]> {
    const shadows = await tx.environmentShadow.findMany({ where: { environment } });
    const shadowIds = new Map(shadows.map((shadow) => [shadow.environment, shadow.id]));
    const rows = await tx.service.findMany({
      where: { environment },
      select: { environment: true, name: true, revision: true, stamp: true },
    });
    return rows.map(({ name, ...head }) => ({
      ...head,
      service: name,
      stamp: stampWith(head.stamp, shadowIds.get(head.environment)),
    }));
  }

  async overview(environment: string): Promise<(ServiceHead & { live: LiveState[] })[]> {
    const rows = await this.database.service.findMany({
      where: { environment },
      select: { environment: true, name: true, revision: true, stamp: true, live: true },
      orderBy: { name: 'asc' },
    });
    return rows.map(({ name, live, ...head }) => ({ ...head, service: name, live: inForce(live) }));
  }

  /**
   * The one way to change a service. Changes to it take turns, across replicas; each commits
   * together with its audit entries and a new stamp, and is then announced.
   */
  async change<T>(ref: ServiceRef, work: Work<T>, transact?: Transact): Promise<T> {
    return (await this.changeAll([ref], work, transact))[0]!;
  }

  /** Changes all of `refs` or none. They are locked, and answered, in the order of their names. */
  async changeAll<T>(
    refs: readonly ServiceRef[],
    work: Work<T>,
    transact: Transact = (run) => this.database.$transaction(run),
  ): Promise<T[]> {
    const sorted = refs.toSorted((a, b) => (serviceId(a) < serviceId(b) ? -1 : 1));
    const outcomes = await transact(async (tx) => {
      const done: Outcome<T>[] = [];
      for (const ref of sorted) done.push(await this.changeIn(tx, ref, work));
      return done;
    });
    for (const [index, { entries }] of outcomes.entries()) {
      if (entries.length > 0) this.changes.announce(sorted[index]!);
    }
    return outcomes.map(({ result }) => result);
  }

  private async changeIn<T>(tx: Transaction, ref: ServiceRef, work: Work<T>): Promise<Outcome<T>> {
    const { environment, service } = ref;
    while (!(await this.lock(tx, ref))) await this.insert(tx, ref);
    const outcome = await work(tx, (await this.read(ref, tx))!);
    if (outcome.entries.length === 0) return outcome;
    for (const entry of outcome.entries) {
      await this.audit.record(tx, { ...entry, environment, service });
    }
    await tx.$executeRaw`
      UPDATE services SET stamp = ${randomUUID()}, revision = (
        SELECT coalesce(max(revision), 0) FROM revisions
        WHERE environment = ${environment} AND service = ${service})
      WHERE environment = ${environment} AND name = ${service}`;
    return outcome;
  }

  /** False if there is no such service. */
  private async lock(tx: Transaction, { environment, service }: ServiceRef): Promise<boolean> {
    const rows = await tx.$queryRaw<unknown[]>`
      SELECT name FROM services WHERE environment = ${environment} AND name = ${service} FOR UPDATE`;
    return rows.length > 0;
  }

  /** New services take turns, across replicas, so that no two get the last place. */
  private async insert(tx: Transaction, { environment, service }: ServiceRef): Promise<boolean> {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${NEW_SERVICE_LOCK}::bigint)`;
    const count = await tx.$executeRaw`
      INSERT INTO services (environment, name, stamp, key_secret)
      VALUES (${environment}, ${service}, ${randomUUID()}, ${newSecret()}) ON CONFLICT DO NOTHING`;
    if (count > 0 && (await tx.service.count()) > LIMITS.services) {
      throw new TooManyServices(
        `A server holds at most ${LIMITS.services.toLocaleString('en')} services.`,
      );
    }
    return count > 0;
  }
}
