import { waitFor } from './patience';

const TIMEOUT_MS = 15_000;

export const servicePath = (service: string): string =>
  `/api/v1/environments/default/services/${service}`;

export interface Answer<T> {
  status: number;
  body: T;
  etag: string | null;
}

/** One replica's REST API. */
export class Rest {
  constructor(
    readonly url: string,
    private readonly token: string | undefined,
  ) {}

  /** Undefined when no whole answer came, in which case a write may or may not have happened. */
  async call<T>(
    method: string,
    path: string,
    body?: object,
    headers: Record<string, string> = {},
  ): Promise<Answer<T> | undefined> {
    try {
      const response = await fetch(this.url + path, {
        method,
        headers: {
          ...(this.token && { authorization: `Bearer ${this.token}` }),
          ...(body && { 'content-type': 'application/json' }),
          ...headers,
        },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const text = await response.text();
      const json = text && response.headers.get('content-type')?.includes('json');
      const etag = response.headers.get('etag');
      return { status: response.status, body: json ? JSON.parse(text) : text, etag };
    } catch {
      return undefined;
    }
  }

  /** Tries until the call succeeds. Throws when it never does. */
  async expect<T>(method: string, path: string, body?: object): Promise<T> {
    let answer: Answer<T> | undefined;
    const done = await waitFor(async () => {
      answer = await this.call<T>(method, path, body);
      return answer && answer.status < 300;
    });
    if (!done) throw new Error(`${method} ${path} kept failing: ${JSON.stringify(answer)}`);
    return answer!.body;
  }

  async *pages<T>(path: string): AsyncGenerator<T> {
    for (let query = ''; ;) {
      const page = await this.expect<{ items: T[]; next: number | null }>('GET', path + query);
      yield* page.items;
      if (page.next === null) return;
      query = `&before=${page.next}`;
    }
  }

  createToken(role: string): Promise<{ id: string; token: string }> {
    return this.expect('POST', '/api/v1/tokens', { name: `${role}-${Date.now()}`, role });
  }
}
