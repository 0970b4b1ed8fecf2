import { ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import {
  canonicalJson,
  fieldIssue,
  MAX_SLA_TEMPLATES,
  PolicyError,
  serviceId,
  shippedTemplate,
  SLA_TERMS,
  templateIssue,
} from '@spillway/contracts';
import type {
  MovedService,
  MoveServices,
  SaveTemplate,
  ServiceRef,
  SlaTemplate,
} from '@spillway/contracts';
import { Audit } from '../audit/audit';
import { Database, type Transaction } from '../database/database';
import { revisionsNamed, staleEdit } from '../policies/if-match';
import { Policies } from '../policies/policies';
import { Snapshots } from '../snapshots/snapshots';
import { findTemplate, newestTemplates } from './template-rows';

const TEMPLATES_LOCK = 7_480_041;

function summarize(before: SlaTemplate | undefined, { name, version, terms }: SlaTemplate): string {
  if (!before) return `Created the SLA template ${name}`;
  const edits = SLA_TERMS.filter((term) => before.terms[term] !== terms[term]).map(
    (term) => `${term} ${before.terms[term]} → ${terms[term]}`,
  );
  return `Saved version ${version} of the SLA template ${name} (${edits.join(', ') || 'description'})`;
}

/** Templates belong to the whole server. An edit adds a version and moves no service. */
@Injectable()
export class Templates {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly policies: Policies,
    private readonly snapshots: Snapshots,
  ) {}

  list(): Promise<SlaTemplate[]> {
    return newestTemplates(this.database);
  }

  async read(name: string, version?: number): Promise<SlaTemplate> {
    const template = await findTemplate(this.database, name, version);
    if (template) return template;
    const which = version === undefined ? '' : `version ${version} of the `;
    throw new NotFoundException(`There is no ${which}SLA template "${name}".`);
  }

  save(name: string, edit: SaveTemplate, actor: string, ifMatch?: string): Promise<SlaTemplate> {
    return this.inTurn(async (tx) => {
      const before = await findTemplate(tx, name);
      const version = before?.version ?? 0;
      if (revisionsNamed(ifMatch, version)?.includes(version) === false) {
        throw staleEdit(`The template ${name}`, version);
      }
      if (before && canonicalJson({ ...before, ...edit }) === canonicalJson(before)) return before;
      if (!before && (await newestTemplates(tx)).length >= MAX_SLA_TEMPLATES) {
        throw new ConflictException(`A server holds at most ${MAX_SLA_TEMPLATES} SLA templates.`);
      }
      // A name that was deleted goes on from its last version, so that no old revision changes meaning.
      const { _max } = await tx.slaTemplate.aggregate({ where: { name }, _max: { version: true } });
      const template = { name, version: (_max.version ?? version) + 1, ...edit };
      await tx.slaTemplate.create({ data: template });
      const summary = summarize(before, template);
      await this.audit.record(tx, { actor, action: 'sla-template.saved', summary });
      return template;
    });
  }

  /** A service that declares it at the same moment keeps its version, as a restored one does. */
  async remove(name: string, actor: string): Promise<void> {
    if (shippedTemplate(name)) throw new ConflictException(`${name} is shipped, and stays.`);
    await this.read(name);
    const users = this.snapshots
      .services()
      .filter((ref) => this.snapshots.peek(ref)?.policy?.sla?.template === name);
    if (users.length > 0) {
      const more = users.length > 1 ? ` and ${users.length - 1} more` : '';
      throw new ConflictException(`${name} is in use by ${serviceId(users[0]!)}${more}.`);
    }
    await this.inTurn(async (tx) => {
      const where = { name, deleted: false };
      const { count } = await tx.slaTemplate.updateMany({ where, data: { deleted: true } });
      const summary = `Deleted the SLA template ${name}`;
      if (count > 0)
        await this.audit.record(tx, { actor, action: 'sla-template.deleted', summary });
    });
  }

  /** Moves all of the services or none. Each gets a revision. */
  async move(
    refs: readonly ServiceRef[],
    name: string,
    { version, reason }: MoveServices,
    author: string,
  ): Promise<MovedService[]> {
    const template = await this.read(name, version);
    const why = reason?.trim() || `Moved to version ${version} of the SLA template ${name}`;
    const saved = await this.policies.rewriteAll(refs, author, why, ({ service, policy }) => {
      const refusal = (message: string): PolicyError =>
        new PolicyError([fieldIssue(['services'], `${service}: ${message}`)]);
      if (policy?.sla?.template !== name) throw refusal(`does not use the template ${name}`);
      const issue = templateIssue(policy, template);
      if (issue) throw refusal(issue.message);
      return { ...policy, sla: { ...policy.sla, templateVersion: version } };
    });
    return saved.map(({ service, revision, changed }) => ({ service, revision, changed }));
  }

  private inTurn<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.database.$transaction(async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(${TEMPLATES_LOCK}::bigint)`;
      return work(tx);
    });
  }
}
