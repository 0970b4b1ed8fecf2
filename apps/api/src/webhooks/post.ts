import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import https from 'node:https';

const SECRET_PREFIX = 'whsec_';

export interface Message {
  url: string;
  secret: string;
  messageId: string;
  body: string;
}

/** How one request went. It holds nothing of the URL or of the answer's body. */
export interface Attempt {
  ok: boolean;
  outcome: string;
  status?: number;
  retryAfterMs?: number;
}

export const newSigningSecret = (): string => SECRET_PREFIX + randomBytes(32).toString('base64');

/** As the Standard Webhooks specification has them. */
function signedHeaders({ secret, messageId, body }: Message): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1_000));
  const signature = createHmac('sha256', Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64'))
    .update(`${messageId}.${timestamp}.${body}`)
    .digest('base64');
  return {
    'content-type': 'application/json',
    'user-agent': 'Spillway',
    'webhook-id': messageId,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  };
}

function answered({ statusCode: status = 0, headers }: IncomingMessage): Attempt {
  const isRedirect = status >= 300 && status < 400;
  return {
    ok: status >= 200 && status < 300,
    outcome: `Answered ${status}${isRedirect ? ', and redirects are not followed' : ''}`,
    status,
    retryAfterMs: Number(headers['retry-after']) * 1_000 || undefined,
  };
}

/** Sends one signed request, and hangs up once the answer's headers are in. Never rejects. */
export async function post(
  message: Message,
  timeoutMs: number,
  stop: AbortSignal,
): Promise<Attempt> {
  const deadline = AbortSignal.timeout(timeoutMs);
  let request: ClientRequest | undefined;
  try {
    const url = new URL(message.url);
    const options = { method: 'POST', headers: signedHeaders(message), agent: false, signal: stop };
    request = (url.protocol === 'https:' ? https : http).request(url, options);
    request.on('error', () => {}).end(message.body);
    const [response] = await once(request, 'response', { signal: deadline });
    return answered(response as IncomingMessage);
  } catch (error) {
    if (deadline.aborted) return { ok: false, outcome: `No answer in ${timeoutMs / 1_000} s` };
    if (stop.aborted) return { ok: false, outcome: 'Cut short by a shutdown' };
    // An error's message may quote the URL.
    const { code, name } = error as NodeJS.ErrnoException;
    return { ok: false, outcome: `Not reached: ${code ?? name}` };
  } finally {
    request?.destroy();
  }
}
