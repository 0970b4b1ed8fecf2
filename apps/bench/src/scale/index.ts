import { isolate } from '../isolate';
import { formatFigure, type Row } from '../row';
import { measureInstallation, type Measures } from './installation';
import type { SdkCost } from './sdk.case';

const USABLE_MS = 1_000;
const MB = 1024 * 1024;

type Run = Measures & { times: number; sdk: SdkCost };

/** `SCALE_SIZES` gives one or two multiples of the usual size, and `SCALE_PAGES=none` omits Chromium. */
export async function run(): Promise<Row[]> {
  const sizes = (process.env.SCALE_SIZES ?? '1,10').split(',').map(Number);
  if (
    sizes.length > 2 ||
    !sizes.every((times) => Number.isInteger(times) && times > 0 && times <= 10)
  ) {
    throw new Error('SCALE_SIZES must be one or two whole numbers from 1 to 10, such as 1,10');
  }
  const runs: Run[] = [];
  for (const times of sizes.toSorted((a, b) => a - b)) {
    const sdk = await isolate<SdkCost>('scale/sdk', [String(times)]);
    runs.push({ times, sdk, ...(await measureInstallation(times)) });
  }
  return rowsOf(runs[0]!, runs.at(-1)!);
}

function rowsOf(small: Run, large: Run): Row[] {
  const input = large.times / small.times;
  const figure = (work: string, unit: string, of: (run: Run) => number): Row => ({
    work: `At ${large.times}× the usual size: ${work}`,
    spillway: formatFigure(of(large), unit),
    peer: input > 1 ? `at ${small.times}× ${formatFigure(of(small), unit)}` : '',
    result: input > 1 && of(small) > 0 ? `grows ${(of(large) / of(small)).toFixed(1)}×` : '',
    target: '',
  });
  const cost: typeof figure = (work, unit, of) => ({
    ...figure(work, unit, of),
    ...(input > 1 && {
      target: `${input}× at most`,
      met: Number.isFinite(of(large)) && of(large) <= input * of(small),
    }),
  });
  const pages = large.pages.map(({ name, usableMs, cpuMs }, index): Row => {
    const row = figure(`page usable, ${name}`, 'ms', (run) => run.pages[index]!.usableMs);
    const spillway = `${row.spillway} (browser CPU ${formatFigure(cpuMs, 'ms')})`;
    return { ...row, spillway, target: '1 s', met: usableMs <= USABLE_MS };
  });
  return [
    cost('all instances connected and given their rules', 'ms', (run) => run.connectMs),
    figure('reports sent', 'a second', (run) => run.reportsPerS),
    { ...figure('connections lost', '', (run) => run.drops), target: '0', met: large.drops === 0 },
    cost('server CPU', 'cores', (run) => run.cores),
    cost('server memory', 'MB', (run) => run.rssBytes / MB),
    cost('server event-loop delay, P99', 'ms', (run) => run.delayP99Ms),
    figure('server event-loop delay, worst', 'ms', (run) => run.delayMaxMs),
    cost('save → on every instance of the large service', 'ms', (run) => run.pushMs),
    cost('SDK, CPU to load the rules', 'ms', (run) => run.sdk.loadMs),
    cost('SDK, memory for rules and keys', 'MB', (run) => run.sdk.bytes / MB),
    figure('SDK, CPU for a decision, keys taken in turn', 'ns', (run) => run.sdk.decisionNs),
    ...pages,
  ];
}
