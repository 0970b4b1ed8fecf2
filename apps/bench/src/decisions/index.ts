import { beside, formatFigure, type Row } from '../row';
import { medians } from '../timing';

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

export async function run(): Promise<Row[]> {
  const rows = [...(await decisionRows()), await refusalRow(), await memoryRow()];
  for (const attribute of ['resource', 'path', 'tenant']) rows.push(await manyRulesRow(attribute));
  return rows;
}
