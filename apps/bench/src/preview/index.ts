import { spawnApi } from '@spillway/testbed';
import { isolate } from '../isolate';
import { beside, type Row } from '../row';
import { medians } from '../timing';
import type { Accuracy } from './accuracy.case';

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function accuracyRow(shape: string, { rule, previewed, happened, recordedShare }: Accuracy): Row {
  const work = `Preview of a limit for ${rule}, ${shape} traffic`;
  const row = { work, peer: `then refused ${percent(happened)}`, target: 'within 3 points' };
  if (previewed === undefined) return { ...row, spillway: 'no estimate', result: '', met: false };
  const points = 100 * Math.abs(previewed - happened);
  const spillway = `${percent(previewed)}, from ${percent(recordedShare!)} of requests`;
  return { ...row, spillway, result: `${points.toFixed(1)} points`, met: points <= 3 };
}

/** Real instances on a real server: how near a preview comes, and what recording for it costs. */
export async function run(): Promise<Row[]> {
  const api = await spawnApi();
  const server = [api.url, api.adminToken];
  try {
    const rows: Row[] = [];
    for (const shape of ['steady', 'spiky']) {
      const results = await isolate<Accuracy[]>('preview/accuracy', [shape, ...server]);
      rows.push(...results.map((result) => accuracyRow(shape, result)));
    }
    const admit = await medians('preview/cost', ['on', 'off'], 'admit', ...server);
    const off = { name: 'recording off', value: admit.off };
    const name = 'rate-limiter-flexible';
    const refuse = await medians('preview/cost', ['on'], 'refuse', ...server);
    const peer = { name, value: (await medians('decisions/time', [name], 'refuse'))[name] };
    return [
      ...rows,
      beside('Decision on a connected instance that records', 'ns', admit.on, off),
      beside('Refusal on a connected instance that logs it', 'ns', refuse.on, peer, 10),
    ];
  } finally {
    await api.close();
  }
}
