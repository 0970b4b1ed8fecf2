import { beside, type Row } from '../row';
import { medians } from '../timing';

export async function run(): Promise<Row[]> {
  const ns = await medians('breaker/time', ['none', 'spillway', 'opossum', 'cockatiel']);
  const timed = await medians('breaker/time', ['spillway', 'opossum'], '1s');
  const row = (work: string, ours: number, name: string, theirs: number, times?: number): Row =>
    beside(work, 'ns', ours - ns.none, { name, value: theirs - ns.none }, times);
  return [
    row('Time that a breaker adds to a call', ns.spillway, 'opossum', ns.opossum, 2),
    row('The same', ns.spillway, 'cockatiel', ns.cockatiel),
    row('The same, with a timeout', timed.spillway, 'opossum', timed.opossum, 2),
  ];
}
