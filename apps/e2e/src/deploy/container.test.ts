import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  cleanEnv,
  findProgram,
  freePort,
  startChild,
  startPostgres,
  tempDir,
  workspaceRoot,
} from '@spillway/testbed';
import { validate } from 'dockerfile-utils';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { attempt } from '../../test/run';

const root = workspaceRoot();

describe('the image', () => {
  const dockerfile = readFileSync(join(root, 'Dockerfile'), 'utf8');

  test('has a valid Dockerfile that does not end as root', () => {
    expect(validate(dockerfile)).toEqual([]);
    expect(dockerfile.split(/^FROM /m).at(-1)).toMatch(/^USER [1-9]\d*/m);
  });

  test.each([undefined, '', ' '])('refuses to start when DATABASE_URL is %j', async (url) => {
    expect(
      await attempt('sh', ['deploy/entrypoint.sh', '--version'], root, { DATABASE_URL: url }),
    ).toEqual({
      code: 1,
      output: expect.stringContaining('DATABASE_URL is not set'),
    });
  });

  test('serves with DATABASE_URL, and gets the signal that stops it', async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.close());
    const port = await freePort();
    const server = startChild('sh', ['deploy/entrypoint.sh', 'serve', '--port', String(port)], {
      cwd: root,
      env: { ...cleanEnv(), DATABASE_URL: postgres.url },
    });
    await server.until(async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok);
    expect(await server.kill('SIGTERM')).toEqual({ code: 0, signal: null });
  });
});

describe('docker-compose.yml', () => {
  const secrets = { POSTGRES_PASSWORD: 'first', REDIS_PASSWORD: 'second' };
  // Stands in for any .env that the checkout has.
  const envFile = join(tempDir(), 'empty.env');
  writeFileSync(envFile, '');
  const config = (env: object) =>
    attempt(findProgram('docker-compose'), ['--env-file', envFile, 'config'], root, env);

  test('is valid, and gives the API both secrets and the only published port', async () => {
    const { code, output } = await config(secrets);
    expect(code, output).toBe(0);
    const { api, postgres, redis } = parse(output).services;
    expect(new URL(api.environment.DATABASE_URL).password).toBe('first');
    expect(new URL(api.environment.REDIS_URL).password).toBe('second');
    expect(api.environment.SPILLWAY_ADMIN_TOKEN).toBe('');
    expect(JSON.stringify(api.ports)).toContain('127.0.0.1');
    expect([postgres.ports, redis.ports]).toEqual([undefined, undefined]);
  });

  test.each(Object.keys(secrets))('has no default for %s', async (name) => {
    const { code, output } = await config({ ...secrets, [name]: undefined });
    expect(code).not.toBe(0);
    expect(output).toContain('set it in .env');
  });
});
