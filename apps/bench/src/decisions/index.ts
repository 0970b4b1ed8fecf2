import { beside, formatFigure, type Row } from '../row';
import { medians } from '../timing';
import type { ExperimentWork } from './experiment.case';

const PEERS = ['limiter', 'express-rate-limit', 'rate-limiter-flexible'] as const;

async function decisionRows(): Promise<Row[]> {
  const ns = await medians('decisions/time', ['spillway', 'spillway, awaited', ...PEERS], 'admit');
  const targets = { limiter: 1, 'express-rate-limit': 2, 'rate-limiter-flexible': 4 };
  const awaitedPeer = { name: PEERS[1], value: ns[PEERS[1]] };
  return [
    ...PEERS.map((name) =>
      beside(
        'Decision on one of 8,192 keys',
        'ns',
        ns.spillway,
        { name, value: ns[name] },
        targets[name],
      ),
    ),
    beside('The same, awaited', 'ns', ns['spillway, awaited'], awaitedPeer),
  ];
}

async function refusalRow(): Promise<Row> {
  const name = 'rate-limiter-flexible';
  const ns = await medians('decisions/time', ['spillway', name], 'refuse');
  return beside('Refusal', 'ns', ns.spillway, { name, value: ns[name] }, 10);
}

async function memoryRow(): Promise<Row> {
  const bytes = await medians('decisions/memory', ['spillway', ...PEERS]);
  const name = PEERS.reduce((best, peer) => (bytes[peer] < bytes[best] ? peer : best));
  return beside(
    'Memory for a key, with its text',
    'B',
    bytes.spillway,
    { name, value: bytes[name] },
    2,
  );
}

async function manyRulesRow(attribute: string): Promise<Row> {
  const ns = await medians('decisions/rules', ['1000', '1'], attribute);
  const ratio = ns[1000] / ns[1];
  return {
    work: `1,000 rules, one matching by ${attribute}`,
    spillway: formatFigure(ns[1000], 'ns'),
    peer: `one rule ${formatFigure(ns[1], 'ns')}`,
    result: `${ratio.toFixed(2)}× the time`,
    target: 'at most 1.5×',
    met: ratio <= 1.5,
  };
}

const UNDER_EXPERIMENT: Record<ExperimentWork, string> = {
  keyed: 'a limit for each user',
  uuid: 'the same, with UUIDs as users',
  total: 'a total that it divides',
  pipeline: 'two rules, in the full pipeline',
  'pipeline-total': 'the same, dividing a total',
  breaker: 'a guarded call under a breaker',
};

async function experimentRow(work: ExperimentWork): Promise<Row> {
  const ns = await medians('decisions/experiment', ['with', 'without'], work);
  const added = ns.with / ns.without - 1;
  return {
    work: `A running experiment: ${UNDER_EXPERIMENT[work]}`,
    spillway: formatFigure(ns.with, 'ns'),
    peer: `without it ${formatFigure(ns.without, 'ns')}`,
    result: `adds ${(added * 100).toFixed(0)}%`,
    target: 'under 50%',
    met: added < 0.5,
  };
}

export async function run(): Promise<Row[]> {
  const rows = [...(await decisionRows()), await refusalRow(), await memoryRow()];
  for (const attribute of ['resource', 'path', 'tenant']) rows.push(await manyRulesRow(attribute));
  for (const work of Object.keys(UNDER_EXPERIMENT) as ExperimentWork[]) {
    rows.push(await experimentRow(work));
  }
  return rows;
}
