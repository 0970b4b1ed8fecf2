import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Mode } from '@spillway/demo';
import {
  cleanEnv,
  preparedDataDir,
  SHORT_LIVED_FLAGS,
  startChild,
  workspaceRoot,
  type Child,
} from '@spillway/testbed';

export interface RunningDemo extends Child {
  url: string;
  /** As printed. It works once. */
  signInLink: string;
  shops: string[];
  adminToken: string;
  setPayments(mode: Mode): Promise<void>;
  /** It starts healthy, so that no test meets a level that it did not ask for. */
  setRecommender(mode: Mode): Promise<void>;
  /** An admin's call to a path under /api/v1. Throws unless it succeeds. */
  api<T = unknown>(method: string, path: string, body?: object): Promise<T>;
}

export interface DemoOptions {
  /** The command's entry file. By default this checkout's dist/cli.js. */
  cli?: string;
  dataDir?: string;
  env?: NodeJS.ProcessEnv;
}

/** Runs the built `spillway demo`, and reads its addresses from what it prints. */
export async function spawnDemo(options: DemoOptions = {}): Promise<RunningDemo> {
  const { cli = join(workspaceRoot(), 'dist/cli.js'), dataDir = await preparedDataDir() } = options;
  const adminToken = randomBytes(24).toString('hex');
  const args = [...SHORT_LIVED_FLAGS, cli, 'demo', '--port', '0', '--data-dir', dataDir];
  const child = startChild(process.execPath, args, {
    env: { ...cleanEnv(), SPILLWAY_ADMIN_TOKEN: adminToken, ...options.env },
  });
  await child.until(() => child.output().includes('Ctrl-C'));
  const printed = (pattern: RegExp): string[] => [...(child.output().match(pattern) ?? [])];
  const signInLink = printed(/http\S+#code=\S+/)[0]!;
  const setMode = async (dependency: string, mode: Mode): Promise<void> => {
    const [address] = printed(new RegExp(`(?<=${dependency} +)http\\S+`));
    await (await fetch(`${address}/mode/${mode}`, { method: 'PUT' })).json();
  };
  await setMode('recommender', 'healthy');
  const url = new URL(signInLink).origin;

  return {
    ...child,
    url,
    signInLink,
    shops: printed(/http\S+(?=\/products)/g),
    adminToken,
    setPayments: (mode) => setMode('payments', mode),
    setRecommender: (mode) => setMode('recommender', mode),
    async api(method, path, body) {
      const response = await fetch(`${url}/api/v1${path}`, {
        method,
        headers: {
          authorization: `Bearer ${adminToken}`,
          ...(body && { 'content-type': 'application/json' }),
        },
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
      return text ? JSON.parse(text) : undefined;
    },
  };
}
