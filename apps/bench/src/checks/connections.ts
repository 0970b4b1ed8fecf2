import { once } from 'node:events';
import { connect as connectHttp2 } from 'node:http2';
import { connect } from 'node:net';
import { shouldRateLimitMethod } from '@spillway/testbed';

// Requests are encoded beforehand, so that the load costs less to make than to serve.

export const SERVICE = 'bench';
const KEYS = 8_192;

/** Has one request under way at a time. `done` hears whether the answer was the right one. */
export interface Connection {
  send(done: (right: boolean) => void): void;
  close(): void;
}

export type Connect = () => Promise<Connection>;

/** Gives the request of each user in turn. */
function inTurn(encode: (user: string) => Buffer): () => Buffer {
  const requests = Array.from({ length: KEYS }, (_, index) => encode(`user-${index}`));
  let sent = 0;
  return () => requests[sent++ % KEYS]!;
}

/** `expected` is how a right answer's body begins. */
export function overHttp(port: number, token: string, expected: string): Connect {
  const next = inTurn((user) => {
    const body = JSON.stringify({ resource: 'user', attributes: { 'entry.user': user } });
    const head = [
      `POST /api/v1/environments/default/services/${SERVICE}/check HTTP/1.1`,
      'Host: localhost',
      `Authorization: Bearer ${token}`,
      'Content-Type: application/json',
      `Content-Length: ${body.length}`,
    ];
    return Buffer.from(`${head.join('\r\n')}\r\n\r\n${body}`);
  });
  const buffer = Buffer.alloc(4_096);
  return async () => {
    let waiting: (right: boolean) => void = () => {};
    const callback = (length: number): boolean => {
      const text = buffer.toString('latin1', 0, length);
      waiting(text.startsWith('HTTP/1.1 200') && text.includes(expected) && text.endsWith('}'));
      return true;
    };
    const socket = connect({
      port,
      host: '127.0.0.1',
      noDelay: true,
      onread: { buffer, callback },
    });
    await once(socket, 'connect');
    socket.on('error', () => waiting(false));
    return {
      send(done) {
        waiting = done;
        socket.write(next());
      },
      close: () => void socket.destroy(),
    };
  };
}

export function overGrpc(port: number, token: string): Connect {
  const { path, requestSerialize, responseDeserialize } = shouldRateLimitMethod();
  const PREFIX_BYTES = 5;
  const next = inTurn((value) => {
    const descriptors = [{ entries: [{ key: 'user', value }] }];
    const message = requestSerialize({ domain: SERVICE, descriptors });
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32BE(message.length, 1);
    return Buffer.concat([prefix, message]);
  });
  const headers = {
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    te: 'trailers',
    authorization: `Bearer ${token}`,
  };
  return async () => {
    const session = connectHttp2(`http://127.0.0.1:${port}`);
    await once(session, 'connect');
    return {
      send(done) {
        let right = false;
        session
          .request(headers)
          .on('data', (frame: Buffer) => {
            const answer = responseDeserialize(frame.subarray(PREFIX_BYTES));
            right = answer.overall_code === 'OK' && answer.statuses[0].current_limit !== null;
          })
          .on('error', () => (right = false))
          .on('close', () => done(right))
          .end(next());
      },
      close: () => session.destroy(),
    };
  };
}
