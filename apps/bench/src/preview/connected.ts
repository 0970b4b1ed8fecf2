import { Spillway, type SpillwayOptions } from '@spillway/sdk';

/** The server that a case was given, as `URL TOKEN` at the end of its arguments. */
const [url, token] = process.argv.slice(-2) as [string, string];

export async function send<T>(method: string, path: string, body: object): Promise<T> {
  const response = await fetch(`${url}/api/v1/environments/default/services/${path}`, {
    method,
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return (await response.json()) as T;
}

export async function connect(service: string, options?: SpillwayOptions): Promise<Spillway> {
  const spillway = new Spillway({ url, token, service, cacheDir: false, ...options });
  while (spillway.status().source !== 'server') await new Promise((go) => setTimeout(go, 20));
  return spillway;
}
