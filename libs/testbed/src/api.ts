import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { startChild, type Child, type ChildOptions } from './child';
import { preparedDataDir } from './embedded';
import { SHORT_LIVED_FLAGS } from './node-flags';
import { cleanEnv, workspaceRoot } from './workspace';
import { freePort } from './free-port';
import { tempDir } from './temp-dir';

export interface ApiOptions extends Pick<ChildOptions, 'patienceMs'> {
  env?: Record<string, string | undefined>;
  dataDir?: string;
  port?: number;
  /** The command's entry file. By default this checkout's dist/cli.js. */
  cli?: string;
}

export interface ApiProcess extends Child {
  readonly url: string;
  readonly port: number;
  readonly dataDir: string;
  readonly adminToken: string;
}

/** One for the whole test process, so that it suits every replica and outlasts restarts. */
const sharedAdminToken = randomBytes(24).toString('hex');

/** Runs the built `spillway serve` until it is ready. If it ends first, rejects with its output. */
export async function spawnApi(options: ApiOptions = {}): Promise<ApiProcess> {
  const { cli = join(workspaceRoot(), 'dist/cli.js'), patienceMs } = options;
  const dataDir =
    options.dataDir ?? (options.env?.DATABASE_URL ? tempDir() : await preparedDataDir());
  const port = options.port ?? (await freePort());
  const adminToken = options.env?.SPILLWAY_ADMIN_TOKEN ?? sharedAdminToken;
  const url = `http://127.0.0.1:${port}`;
  // Benchmarks and long runs start the server as its users do.
  const flags = process.env.VITEST ? SHORT_LIVED_FLAGS : [];
  const child = startChild(
    process.execPath,
    [...flags, cli, 'serve', '--port', String(port), '--data-dir', dataDir],
    { env: { ...cleanEnv(), SPILLWAY_ADMIN_TOKEN: adminToken, ...options.env }, patienceMs },
  );
  await child.until(async () => (await fetch(`${url}/readyz`)).ok);
  return { ...child, url, port, dataDir, adminToken };
}
