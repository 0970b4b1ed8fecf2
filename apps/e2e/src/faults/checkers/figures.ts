import { groupBy, within, type Events, type History } from '../history';
import type { Checker, Findings } from './verdict';

/** A quantile is within 1% of a recorded latency. The rest is for rounding. */
const QUANTILE_ERROR = 0.011;
/** Faults in which a report can die with a process. */
const LOSING = /^(kill-(replica|instance|redis)|blackout)$/;
/** Faults in which replicas cannot agree on who counts a report that both were sent. */
const DOUBLING = /-redis$|^(deafness|stale-replica)$/;

function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!;
}

function checkExactly(said: Events['figures'], calls: Events['work'][], findings: Findings): void {
  const wrong = (figure: string, truth: unknown): void =>
    findings.breach(`${said.replica} has ${figure} for ${said.resource}, not ${truth}`);
  const errors = calls.filter(({ failed }) => failed).length;
  if (said.admitted !== calls.length) wrong(`${said.admitted} calls`, calls.length);
  if (said.errors !== errors) wrong(`${said.errors} errors`, errors);
  if (calls.length === 0) return;
  for (const [name, share] of [
    ['p50Ms', 0.5],
    ['p99Ms', 0.99],
  ] as const) {
    const least =
      quantile(
        calls.map(({ leastMs }) => leastMs),
        share,
      ) *
      (1 - QUANTILE_ERROR);
    const most =
      quantile(
        calls.map(({ mostMs }) => mostMs),
        share,
      ) *
      (1 + QUANTILE_ERROR);
    if (within(said[name] ?? NaN, { fromMs: least, toMs: most })) continue;
    wrong(`a ${name} of ${said[name]}`, `${least.toFixed(1)} to ${most.toFixed(1)}`);
  }
}

function checkGaps({ points, visit, run }: History, findings: Findings): void {
  // An instance's idea of the server's time can lag by as long as the instance has lived.
  const present = visit.map(({ fromMs, toMs }) => ({ fromMs: 2 * fromMs - toMs - 1_000, toMs }));
  const absent = (secondMs: number): boolean => !present.some((span) => within(secondMs, span));
  let gaps = 0;
  for (const { fromMs, toMs, secondsMs } of points) {
    for (const secondMs of secondsMs.filter(absent)) {
      findings.breach('a service has a point for a second without instances', secondMs);
    }
    if (secondsMs.length === 0) continue;
    for (let atMs = Math.max(fromMs, run[0]!.atMs); atMs < toMs; atMs += 1_000) {
      if (absent(atMs)) gaps++;
    }
  }
  findings.saw(gaps, 'seconds that are gaps', 3);
}

export const checkFigures: Checker = (history, findings) => {
  const work = groupBy(history.work, ({ resource }) => resource);
  const began = groupBy(history.began, ({ resource }) => resource);
  let [calm, rough, oneSided] = [0, 0, 0];
  for (const said of history.figures) {
    const faults = said.calm ? [] : history.fault.filter(({ round }) => round === said.round);
    const may = (kinds: RegExp): boolean => faults.some(({ kind }) => kinds.test(kind));
    const made = began.get(said.resource)?.length ?? 0;
    if (!may(LOSING) && (!may(DOUBLING) || said.admitted <= made)) {
      checkExactly(said, work.get(said.resource) ?? [], findings);
      if (said.calm) calm++;
      else rough++;
    } else if (!may(DOUBLING)) {
      oneSided++;
      if (said.admitted > made) findings.breach(`${said.replica} counts ${said.resource} twice`);
    }
  }
  findings.saw(calm, 'exact readings after faults', 2);
  findings.saw(rough, 'through faults', 0);
  findings.saw(oneSided, 'with no double count through kills', 0);
  checkGaps(history, findings);
};
