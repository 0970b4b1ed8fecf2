import { once } from 'node:events';
import { WebSocket } from 'ws';
import { answer } from '../isolate';
import { INSTANCES, Rounds } from './workload';

const url = process.argv[2]!;
const rounds = new Rounds(url, 'none', 'one rule');
for (let index = 0; index < INSTANCES; index++) {
  await once(new WebSocket(url).on('message', rounds.arrived), 'open');
}
answer(await rounds.measure());
