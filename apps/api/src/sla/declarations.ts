import { Injectable, NotFoundException } from '@nestjs/common';
import { BURN_WINDOWS, durationMs, SLA_WINDOW_MS, slaTerms } from '@spillway/contracts';
import type {
  DeclaredSla,
  ServiceRef,
  Sla,
  SlaOverview,
  SlaTemplate,
  TemplateUser,
} from '@spillway/contracts';
import { withinScope, type Scope } from '../auth/principal';
import { Database } from '../database/database';
import { entryOf } from '../metrics/series/groups';
import { Tallies } from '../metrics/tallies';
import { Snapshots } from '../snapshots/snapshots';
import { standingOf } from './standing';
import { findTemplate, newestTemplates } from './template-rows';

const WINDOWS_MS = [SLA_WINDOW_MS, ...BURN_WINDOWS.map(durationMs)];

/** What the services of an environment have declared, and how they stand. */
@Injectable()
export class Declarations {
  constructor(
    private readonly database: Database,
    private readonly snapshots: Snapshots,
    private readonly tallies: Tallies,
  ) {}

  async overview(environment: string, scope: Scope): Promise<SlaOverview> {
    const { users, undeclared } = await this.read(environment, scope);
    const newest = new Map((await newestTemplates(this.database)).map((one) => [one.name, one]));
    const refs = users.map(({ service }) => ({ environment, service }));
    const tallies = await this.tallies.read(refs, WINDOWS_MS);
    const declared = users.map(({ service, sla, template }, index): DeclaredSla => {
      const terms = slaTerms(sla, template)!;
      const [calls, ...recent] = tallies[index]!;
      const standing = standingOf(terms, {
        calls: calls!,
        recent: { '5m': recent[0]!, '1h': recent[1]!, '6h': recent[2]! },
      });
      const newestVersion = (newest.get(template.name) ?? template).version;
      return { service, sla, template, newestVersion, terms, standing };
    });
    return { atMs: Date.now(), declared, undeclared };
  }

  async of(ref: ServiceRef): Promise<DeclaredSla> {
    const [declared] = (await this.overview(ref.environment, ref)).declared;
    if (!declared) throw new NotFoundException(`${ref.service} has declared no SLA.`);
    return declared;
  }

  async usersOf(name: string, environment: string, scope: Scope): Promise<TemplateUser[]> {
    const { users } = await this.read(environment, scope);
    return users.filter(({ template }) => template.name === name);
  }

  private async read(
    environment: string,
    scope: Scope,
  ): Promise<{ users: TemplateUser[]; undeclared: string[] }> {
    const { service: only = null } = withinScope(scope);
    // Policies are stored as text, and a large one without an SLA need not be parsed.
    const rows = await this.database.$queryRaw<{ service: string; sla: Sla | null }[]>`
      SELECT s.name AS service,
        CASE WHEN strpos(r.policy, '"sla":') > 0 THEN r.policy::json -> 'sla' END AS sla
      FROM services s
      LEFT JOIN revisions r
        ON (r.environment, r.service, r.revision) = (s.environment, s.name, s.revision)
      WHERE s.environment = ${environment} AND s.name = coalesce(${only}::text, s.name)
      ORDER BY s.name COLLATE "C"`;
    const templates = new Map<string, Promise<SlaTemplate | undefined>>();
    const users: TemplateUser[] = [];
    for (const { service, sla } of rows) {
      if (!sla) continue;
      const template = await entryOf(templates, `${sla.template} ${sla.templateVersion}`, () =>
        findTemplate(this.database, sla.template, sla.templateVersion),
      );
      const presets = this.snapshots.peek({ environment, service })?.policy?.presets ?? [];
      users.push({ service, sla, template: template!, levels: presets.map(({ level }) => level) });
    }
    return { users, undeclared: rows.filter(({ sla }) => !sla).map(({ service }) => service) };
  }
}
