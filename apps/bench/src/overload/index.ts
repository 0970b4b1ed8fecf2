// OVERLOAD=pool-halved runs one case, and OVERLOAD=pool-halved:spillway one subject of it.
// With OVERLOAD_TRACE=1, each half second of each run is printed on standard error.
import { once } from 'node:events';
import { forkCase } from '../isolate';
import { formatFigure, type Row } from '../row';
import { offer, type Sent } from './generator';
import { NOMINAL_PER_S, type Subject, type Work } from './workloads';

const CASES = [
  { name: 'cpu', work: 'cpu', halves: false, title: 'CPU-bound' },
  { name: 'pool', work: 'pool', halves: false, title: 'Pool-bound' },
  { name: 'cpu-halved', work: 'cpu', halves: true, title: 'CPU-bound, capacity halved midway' },
  { name: 'pool-halved', work: 'pool', halves: true, title: 'Pool-bound, capacity halved midway' },
] as const;
const SUBJECTS: Subject[] = ['spillway', 'none', 'under-pressure'];
const OVERLOAD = 3;
const LIGHT = 0.3;
/** The start of the overload, which is left out of the figures. The halving is not. */
const ONSET_MS = 1_500;
const MEASURED_MS = 5_000;

/** What the unprotected service can do. */
interface Capacity {
  peakPerS: number;
  lightP99Ms: number;
}

interface Result {
  goodput: number;
  critical: number;
  p99Ms: number;
  /** Each call's latency is set against the light-load P99 of the capacity that it met. */
  p99OfLight: number;
}

function p99(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.99)] ?? NaN;
}

const latencies = (sent: Sent[]): number[] => sent.flatMap(({ latencyMs }) => latencyMs ?? []);

async function withServer<T>(
  work: Work,
  subject: Subject,
  use: (port: number, halveIn: (ms: number) => void) => Promise<T>,
): Promise<T> {
  const child = forkCase('overload/server', [work, subject]);
  try {
    const [port] = await once(child, 'message', { signal: AbortSignal.timeout(30_000) });
    await offer(port, NOMINAL_PER_S[work] * LIGHT, 400);
    return await use(port, (ms) => child.send(Date.now() + ms));
  } finally {
    child.kill('SIGKILL');
  }
}

function calibrate(work: Work, halved: boolean): Promise<Capacity> {
  const nominal = NOMINAL_PER_S[work] / (halved ? 2 : 1);
  return withServer(work, 'none', async (port, halveIn) => {
    if (halved) halveIn(0);
    const lightP99Ms = p99(latencies(await offer(port, nominal * LIGHT, 4_000)));
    // Enough to keep a queue, and too little for it to reach the deadline.
    const ends = (await offer(port, nominal * 1.3, 1_800)).map(
      ({ atMs, latencyMs = Infinity }) => atMs + latencyMs,
    );
    return { lightP99Ms, peakPerS: ends.filter((ms) => ms >= 300 && ms < 1_800).length / 1.5 };
  });
}

function trace(subject: Subject, sent: Sent[]): void {
  for (let fromMs = 0; fromMs < ONSET_MS + MEASURED_MS; fromMs += 500) {
    const served = latencies(sent.filter(({ atMs }) => atMs >= fromMs && atMs < fromMs + 500));
    console.error(
      `${subject} ${fromMs} ms: ${served.length * 2}/s, P99 ${p99(served).toFixed(1)} ms`,
    );
  }
}

function measure(work: Work, subject: Subject, before: Capacity, after: Capacity): Promise<Result> {
  const midwayMs = ONSET_MS + MEASURED_MS / 2;
  return withServer(work, subject, async (port, halveIn) => {
    const all = await offer(port, before.peakPerS * OVERLOAD, ONSET_MS + MEASURED_MS, () => {
      if (after !== before) halveIn(midwayMs);
    });
    if (process.env.OVERLOAD_TRACE) trace(subject, all);
    const sent = all.filter(({ atMs }) => atMs >= ONSET_MS);
    const critical = sent.filter((request) => request.critical);
    const possible = (((before.peakPerS + after.peakPerS) / 2) * MEASURED_MS) / 1_000;
    const ofLight = sent.flatMap(({ atMs, latencyMs }) =>
      latencyMs ? latencyMs / (atMs < midwayMs ? before : after).lightP99Ms : [],
    );
    return {
      goodput: latencies(sent).length / possible,
      critical: latencies(critical).length / critical.length,
      p99Ms: p99(latencies(sent)),
      p99OfLight: p99(ofLight),
    };
  });
}

function rowsOf(title: string, results: Map<Subject, Result>, capacity: Capacity): Row[] {
  const ours = results.get('spillway')!;
  const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
  const row = (
    what: string,
    show: (result: Result) => string,
  ): Pick<Row, 'work' | 'spillway' | 'peer'> => ({
    work: `${title}, at ${OVERLOAD}× capacity: ${what}`,
    spillway: show(ours),
    peer: [...results]
      .filter(([subject]) => subject !== 'spillway')
      .map(
        ([subject, result]) =>
          `${subject === 'none' ? 'unprotected' : `@fastify/${subject}`} ${show(result)}`,
      )
      .join(', '),
  });
  return [
    {
      ...row(`goodput, of a peak of ${capacity.peakPerS.toFixed(0)}/s`, ({ goodput }) =>
        percent(goodput),
      ),
      result: percent(ours.goodput),
      target: '90%',
      met: ours.goodput >= 0.9,
    },
    {
      ...row('critical requests answered', ({ critical }) => percent(critical)),
      result: percent(ours.critical),
      target: '99%',
      met: ours.critical >= 0.99,
    },
    {
      ...row(
        `admitted P99, ${formatFigure(capacity.lightP99Ms, 'ms')} at light load`,
        ({ p99Ms }) => (Number.isNaN(p99Ms) ? 'none in time' : formatFigure(p99Ms, 'ms')),
      ),
      result: `${ours.p99OfLight.toFixed(2)}× light load`,
      target: 'under 3×',
      met: ours.p99OfLight < 3,
    },
  ];
}

export async function run(): Promise<Row[]> {
  const [only, alone] = process.env.OVERLOAD?.split(':') ?? [];
  const cases = CASES.filter(({ name }) => !only || name === only);
  if (cases.length === 0 || (alone && alone !== 'spillway')) {
    throw new Error(
      `OVERLOAD is one of ${CASES.map(({ name }) => name).join(', ')}, with or without ":spillway"`,
    );
  }
  const whole: Partial<Record<Work, Capacity>> = {};
  const rows = [];
  for (const { work, halves, title } of cases) {
    const before = (whole[work] ??= await calibrate(work, false));
    const after = halves ? await calibrate(work, true) : before;
    const results = new Map<Subject, Result>();
    for (const subject of alone ? SUBJECTS.slice(0, 1) : SUBJECTS) {
      results.set(subject, await measure(work, subject, before, after));
    }
    rows.push(...rowsOf(title, results, before));
  }
  return rows;
}
