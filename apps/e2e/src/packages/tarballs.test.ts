import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, tempDir, workspaceRoot } from '@spillway/testbed';
import { publint } from 'publint';
import { beforeAll, describe, expect, test } from 'vitest';
import { expectWorkingCommand, projectWith } from '../../test/project';
import { run } from '../../test/run';
import { spawnDemo } from '../running-demo';

async function pack(...args: string[]) {
  const folder = tempDir();
  await run(
    'npm',
    ['pack', '--ignore-scripts', '--pack-destination', folder, ...args],
    workspaceRoot(),
  );
  return join(folder, readdirSync(folder)[0]!);
}

async function faultsOf(tarball: string) {
  const { buffer } = new Uint8Array(readFileSync(tarball));
  return (await publint({ pack: { tarball: buffer }, level: 'warning' })).messages;
}

describe('spillway', () => {
  let tarball: string;
  beforeAll(async () => void (tarball = await pack()));

  test('passes publint', async () => expect(await faultsOf(tarball)).toEqual([]));

  test('installs alone, serves, and runs the demo', async () => {
    const cli = await expectWorkingCommand(await projectWith(tarball));
    const demo = await spawnDemo({ cli });
    expect((await fetch(`${demo.shops[0]}/admin/users`)).status).toBe(403);
    await demo.kill('SIGINT');
  });
});

describe('@spillway/sdk', () => {
  let tarball: string;
  let project: string;
  beforeAll(async () => {
    tarball = await pack('-w', '@spillway/sdk');
    project = await projectWith(tarball);
  });

  const runScript = (name: string, text: string) => {
    writeFileSync(join(project, name), text);
    return run(process.execPath, [name], project);
  };
  const policy = `{ rules: [{ name: 'once', kind: 'rate', limit: 1, per: '1h' }] }`;
  const imports = `
    import { RefusedError, Spillway } from '@spillway/sdk';
    import { protect } from '@spillway/sdk/express';`;
  const requires = `
    const { RefusedError, Spillway } = require('@spillway/sdk');
    const { protect } = require('@spillway/sdk/express');`;
  const loaders = [
    ['mjs', imports],
    ['cjs', requires],
  ];

  test('passes publint', async () => expect(await faultsOf(tarball)).toEqual([]));

  test('brings no framework, database client or private package with it', () => {
    const installed = readdirSync(join(project, 'node_modules'));
    expect(
      installed.filter((name) => /nestjs|prisma|express|fastify|koa|hono|rxjs|ioredis/.test(name)),
    ).toEqual([]);
    expect(readdirSync(join(project, 'node_modules/@spillway'))).toEqual(['sdk']);
  });

  test.each(loaders)('decides in a .%s script, which exits without close()', async (type, load) => {
    const script = `${load}
      const spillway = new Spillway({ policy: ${policy} });
      const first = spillway.check('job').allowed;
      spillway.guard('job', () => 'ran', { fallback: (error) => error instanceof RefusedError })
        .then((second) => console.log(JSON.stringify([first, second, typeof protect(spillway)])));`;
    expect(await runScript(`standalone.${type}`, script)).toBe('[true,true,"function"]\n');
  });

  test.each(loaders)('lets a .%s script exit while its server is away', async (type, load) => {
    const script = `${load}
      const spillway = new Spillway({
        url: 'http://127.0.0.1:${await freePort()}', token: 'unused', service: 'orders', cacheDir: 'cache', policy: ${policy},
      });
      spillway.ready().then(() => console.log('remaining', String(spillway.check('job').remaining)));`;
    expect(await runScript(`connected.${type}`, script)).toContain('remaining 0');
  });

  /** The installed SDK, beside the workspace's own copies of its optional peers. */
  function withPeers() {
    const folder = tempDir();
    cpSync(join(project, 'node_modules'), join(folder, 'node_modules'), { recursive: true });
    const frameworks = ['@nestjs', '@types', 'express', 'fastify', 'hono', 'koa', 'rxjs'];
    for (const name of [...frameworks, '@opentelemetry', 'prom-client']) {
      symlinkSync(join(workspaceRoot(), 'node_modules', name), join(folder, 'node_modules', name));
    }
    return folder;
  }

  test('loads each adapter under require and under import', async () => {
    const load = (names: string[], folder: string) => {
      const script = `(async () => {
        for (const name of ${JSON.stringify(names)}) for (const load of [require, (id) => import(id)]) {
          const { Spillway } = await load('@spillway/sdk');
          const { protect } = await load('@spillway/sdk/' + name);
          console.log(typeof protect(new Spillway({ policy: ${policy} })));
        }
      })()`;
      return run(process.execPath, ['--no-warnings', '-e', script], folder);
    };
    const selfContained = ['express', 'fastify', 'koa', 'hono', 'node', 'fetch'];
    expect(await load(selfContained, project)).toBe('function\n'.repeat(12));
    expect(await load(['nestjs'], withPeers())).toBe('function\n'.repeat(2));
  });

  test('observes an instance of the other build', async () => {
    const script = `(async () => {
      const spillway = new (require('@spillway/sdk').Spillway)({ policy: ${policy} });
      (await import('@spillway/sdk/prometheus')).registerMetrics(spillway);
      (await import('@spillway/sdk/opentelemetry')).traceDecisions(spillway);
      spillway.check('job');
      console.log(await require('prom-client').register.metrics());
    })()`;
    expect(await run(process.execPath, ['-e', script], withPeers())).toContain(
      'resource="job",decision="admitted"} 1',
    );
  });

  test('has types under import and under require', async () => {
    const typed = withPeers();
    const source = `${imports}
      import express = require('express');
      const spillway = new Spillway({ policy: ${policy} });
      express().use(protect(spillway, { attributes: (request) => ({ user: request.get('x-user') }) }));
      ${readFileSync(join(import.meta.dirname, 'adapter-uses.txt'), 'utf8')}
      export const result: Promise<number> = spillway.guard('job', () => 1);
      export const refusal: Error | undefined = undefined as RefusedError | undefined;
      // @ts-expect-error -- fails only while the policy has a real type
      new Spillway({ policy: { rules: [{ name: 'once', kind: 'unheard-of' }] } });`;
    const files = ['typed.mts', 'typed.cts'];
    for (const file of files) writeFileSync(join(typed, file), source);
    const tsc = join(workspaceRoot(), 'node_modules/.bin/tsc');
    const flags = ['--noEmit', '--strict', '--module', 'node20', '--types', 'node'];
    flags.push('--experimentalDecorators');
    expect(await run(tsc, [...flags, ...files], typed)).toBe('');
  });
});
