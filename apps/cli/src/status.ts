import { describeInjection, type LiveState, type ServiceSummary } from '@spillway/contracts';
import { Found } from './exit-error';
import { counted, print, printJson, printTable, timeOf } from './output';
import { findServices } from './services';

export interface StatusOptions {
  environment: string;
  check?: boolean;
  json?: boolean;
}

function describeLive({ kind, patch, owner, reason, expiresAtMs }: LiveState): string {
  const { degradation, hold, experiment, trial, shadow, drill } = patch;
  const what =
    (degradation && `degraded to level ${degradation.level} (${degradation.preset})`) ??
    (hold && `breaker ${hold.rule} held ${hold.state}`) ??
    (experiment && `experiment ${experiment.name} ${experiment.state}`) ??
    (trial && `on trial (${trial.summary})`) ??
    (shadow && `whole ${shadow.scope} in shadow`) ??
    (drill && `a drill injects ${describeInjection(drill)}`) ??
    kind;
  const until = expiresAtMs === undefined ? '' : ` until ${timeOf(expiresAtMs)}`;
  return `${what}${until}, by ${owner}${reason && `: ${reason}`}`;
}

function concernsOf(summary: ServiceSummary): string[] {
  const some = (count: number, noun: string, state: string): string[] =>
    count > 0 ? [`${counted(count, noun)} ${state}`] : [];
  return [
    ...summary.live.map(describeLive),
    ...some(summary.openBreakers, 'breaker', 'open'),
    ...some(summary.instances - summary.instancesCurrent, 'instance', 'on older rules'),
    ...some(summary.instancesWithoutStore, 'instance', 'deciding without the store'),
    ...some(summary.endpointsWithoutStore, 'check endpoint', 'deciding without the store'),
  ];
}

function rowOf({ service, revision, instances, rates }: ServiceSummary): string[] {
  const figures = [rates?.admittedPerS, rates?.refusedPerS, rates?.errorsPerS, rates?.p99Ms];
  const cells = figures.map((figure) => figure?.toFixed(1) ?? '-');
  return [service, String(revision || '-'), String(instances), ...cells];
}

export async function status(names: string[], options: StatusOptions): Promise<void> {
  const { environment, check, json } = options;
  const found = await findServices(environment, names);
  const services = found.map((summary) => ({ ...summary, concerns: concernsOf(summary) }));
  const concerns = services.flatMap((one) => one.concerns.map((text) => `${one.service}: ${text}`));
  if (json) printJson({ environment, services });
  else {
    const titles = ['SERVICE', 'REVISION', 'INSTANCES', 'ADMITTED/S', 'REFUSED/S', 'ERRORS/S'];
    printTable([[...titles, 'P99 MS'], ...services.map(rowOf)]);
    print('', ...(concerns.length > 0 ? concerns : [`Nothing in ${environment} needs attention.`]));
  }
  if (check && concerns.length > 0) throw new Found();
}
