import { randomInt } from 'node:crypto';
import { Agent, request } from 'node:http';
import { STREAMS, type Stream } from './streams';

/** Enough that a small share of them makes a group worth comparing. */
const CUSTOMERS = 2_000;
const VIP_CUSTOMERS = 200;

/**
 * Sends every stream to the shops in turn, as a load balancer would.
 *
 * @returns A function that stops it.
 */
export function startTraffic(shopUrls: readonly string[]): () => void {
  const agent = new Agent({ keepAlive: true });
  const timers = new Map<Stream, NodeJS.Timeout>();

  const send = ({ method, path, user }: Stream, shopUrl: string): void => {
    const customer = randomInt(CUSTOMERS);
    const headers = {
      'x-user': user ?? `customer-${customer}`,
      'x-tier': !user && customer < VIP_CUSTOMERS ? 'vip' : 'standard',
    };
    const signal = AbortSignal.timeout(5_000);
    request(shopUrl + path(), { method, headers, agent, signal }, (response) => response.resume())
      // A visitor may end an instance to see what happens. Its customers simply go unserved.
      .on('error', () => {})
      .end();
  };

  const schedule = (stream: Stream, turn: number): void => {
    const wave = Math.sin((2 * Math.PI * performance.now()) / 1000 / stream.waveS);
    const meanGapMs = 1000 / (stream.meanPerS * (1 + stream.swing * wave));
    const next = (): void => {
      send(stream, shopUrls[turn % shopUrls.length]!);
      schedule(stream, turn + 1);
    };
    timers.set(stream, setTimeout(next, meanGapMs * 2 * Math.random()));
  };
  STREAMS.forEach(schedule);

  return () => {
    timers.forEach((timer) => clearTimeout(timer));
    agent.destroy();
  };
}
