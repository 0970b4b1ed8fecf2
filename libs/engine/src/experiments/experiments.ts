import type { Experiment, Group, GroupReport, Policy } from '@spillway/contracts';
import { compileMatch } from '../match/compile-match';
import { Request, type Surroundings } from '../match/request';
import { Assigner } from './assigner';
import { BAGGAGE_ATTRIBUTE, InboundColours, writeColours } from './baggage';
import { groupOf, OUTSIDE } from './place';

/** The experiments that run on this instance, and the colours that pass through it. */
export class Experiments {
  running: ReadonlyMap<string, Assigner> = new Map();
  /** Also those that have ended since the last report. */
  private readonly assigners = new Map<string, Assigner>();
  private declared: ReadonlySet<string> = new Set();
  private readonly colours = new InboundColours();

  constructor(private readonly host: Surroundings) {}

  /** `unpaused` are those of the policy's experiments that no live state stops. */
  apply(policy: Policy, unpaused: readonly Experiment[]): void {
    this.colours.follow(policy.baggage);
    if (!policy.experiments && unpaused.length + this.running.size + this.declared.size === 0)
      return;
    this.declared = new Set(policy.experiments?.map(({ name }) => name));
    const running = new Map<string, Assigner>();
    for (const experiment of unpaused.filter((each) => this.runsHere(each))) {
      const { name } = experiment;
      const assigner = this.assigners.get(name) ?? new Assigner(name, this.colours, this.host);
      running.set(name, assigner.follow(experiment));
    }
    // Only the last set to end is kept, since a standalone engine is never asked for a report.
    this.keepOnly([...this.running, ...running]);
    this.running = running;
  }

  /** An experiment that this policy does not have goes by the caller's colour. */
  groupOf(name: string, request: Request): Group {
    const assigner = this.running.get(name);
    if (assigner) return groupOf(assigner.placeOf(request));
    return (!this.declared.has(name) && this.colours.of(request).get(name)) || 'control';
  }

  /** The running experiments that the request takes part in. */
  groupsOf(request: Request): [experiment: string, group: Group][] {
    return [...this.running].flatMap(([name, assigner]): [string, Group][] => {
      const place = assigner.placeOf(request);
      return place === OUTSIDE ? [] : [[name, groupOf(place)]];
    });
  }

  /** The header for a call made on behalf of `request`. Without `header`, the request's own. */
  baggageOf(request: Request, header: string | null | undefined): string | undefined {
    const colours = new Map([...this.colours.of(request), ...this.groupsOf(request)]);
    const given = header === undefined ? request.get(BAGGAGE_ATTRIBUTE) : header;
    return writeColours(given ?? '', colours);
  }

  /** Undefined when there is nothing to report. */
  drain(): GroupReport[] | undefined {
    const reports = [...this.assigners.values()].flatMap((assigner) => assigner.drain());
    this.keepOnly([...this.running]);
    return reports.length > 0 ? reports : undefined;
  }

  private keepOnly(assigners: readonly [string, Assigner][]): void {
    this.assigners.clear();
    for (const [name, assigner] of assigners) this.assigners.set(name, assigner);
  }

  private runsHere({ version }: Experiment): boolean {
    if (version === undefined || this.host.labels.version === undefined) return true;
    return compileMatch({ version })(new Request('', 'inbound', undefined, undefined, this.host));
  }
}
