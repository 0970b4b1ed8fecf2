import type { CounterAnswer, CounterRequest } from '@spillway/contracts';

/*
 * Numbers cross to the script as bytes, because printing and parsing them would cost more than the
 * arithmetic. A request is its op, its algorithm, and six doubles:
 *
 *   take  limit  perMs  capacity  need   want  aheadMs
 *   give  limit  perMs  capacity  units  atMs
 *   hold  limit  least  most      need   want  holder
 *
 * The reply is the server's time, then granted, remaining and waitMs for each request.
 */
const REQUEST_BYTES = 50;
const OPS = { take: 0, give: 1, hold: 2, peek: 3, reset: 4 };
const ALGORITHMS = new Map<CounterRequest['algorithm'], number>([
  ['token-bucket', 0],
  ['leaky-bucket', 1],
  ['fixed-window', 2],
  ['sliding-window', 3],
  ['concurrency', 4],
]);

function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function encodeRequests(requests: readonly CounterRequest[]): Buffer {
  const bytes = Buffer.allocUnsafe(requests.length * REQUEST_BYTES).fill(0);
  const view = viewOf(bytes);
  let offset = 0;
  for (const request of requests) {
    const holds = request.op === 'hold';
    view.setUint8(offset, OPS[request.op]);
    view.setUint8(offset + 1, ALGORITHMS.get(request.algorithm)!);
    view.setFloat64(offset + 2, request.limit, true);
    view.setFloat64(offset + 10, holds ? request.least : request.perMs, true);
    view.setFloat64(offset + 18, holds ? request.most : request.capacity, true);
    if (request.op === 'give') {
      view.setFloat64(offset + 26, request.units, true);
      view.setFloat64(offset + 34, request.atMs, true);
    } else if (holds || request.op === 'take') {
      view.setFloat64(offset + 26, request.need, true);
      view.setFloat64(offset + 34, request.want, true);
      view.setFloat64(offset + 42, holds ? request.holder : request.aheadMs, true);
    }
    offset += REQUEST_BYTES;
  }
  return bytes;
}

export function decodeAnswers(bytes: Buffer): CounterAnswer[] {
  const view = viewOf(bytes);
  const atMs = view.getFloat64(0, true);
  const answers: CounterAnswer[] = [];
  for (let offset = 8; offset < bytes.length; offset += 24) {
    answers.push({
      granted: view.getFloat64(offset, true),
      remaining: view.getFloat64(offset + 8, true),
      waitMs: view.getFloat64(offset + 16, true),
      atMs,
    });
  }
  return answers;
}
