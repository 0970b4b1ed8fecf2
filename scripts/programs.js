import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { runnerImport } from 'vite';
import { attempt, workspace } from './run.js';

// The testbed's own search, so that the two never disagree on what is installed.
const testbed = await runnerImport(join(workspace, 'libs/testbed/src/programs.ts'));
const { lookForProgram } = testbed.module;

/** What the tests run: the mark of code that needs it, and its package where the name differs. */
const PROGRAMS = [
  {
    name: 'initdb',
    usedBy: /\bstartPostgres\b/,
    'apt-get': 'postgresql',
    dnf: 'postgresql-server',
    brew: 'postgresql@17',
  },
  { name: 'redis-server', usedBy: /\bstartRedis/, dnf: 'redis', brew: 'redis' },
  {
    name: 'chromium',
    usedBy: /'@playwright\/test'/,
    'apt-get': 'chromium-headless-shell',
    brew: 'google-chrome',
  },
  ...['nginx', 'openssl', 'docker-compose', 'git', 'prometheus'].map((name) => ({
    name,
    usedBy: new RegExp(`findProgram\\('${name}'\\)`),
  })),
];

const INSTALL_STEPS = {
  'apt-get': (packages) => [
    ['apt-get', 'update'],
    [
      'env',
      'DEBIAN_FRONTEND=noninteractive',
      'apt-get',
      'install',
      '-y',
      '--no-install-recommends',
      ...packages,
    ],
  ],
  dnf: (packages) => [['dnf', 'install', '-y', ...packages]],
  brew: (packages) => [['brew', 'install', ...packages]],
};

const missingPrograms = () => PROGRAMS.filter(({ name }) => !lookForProgram(name));

/**
 * Installs the programs that the tests need, where that takes no password.
 *
 * @returns Those still missing, and advice on getting them.
 */
export function installPrograms() {
  const missing = missingPrograms();
  if (missing.length === 0) return { missing };

  const manager = Object.keys(INSTALL_STEPS).find((name) => lookForProgram(name));
  const packages = missing.map((program) => program[manager] ?? program.name);
  if (!manager) return { missing, advice: `Put these programs on PATH: ${packages.join(', ')}` };

  const needsSudo = manager !== 'brew' && process.getuid() !== 0;
  const steps = INSTALL_STEPS[manager](packages).map((step) =>
    needsSudo ? ['sudo', ...step] : step,
  );
  if (!needsSudo || spawnSync('sudo', ['-n', 'true']).status === 0) {
    for (const [command, ...args] of steps) {
      attempt(`Installing programs for the tests: ${command} ${args.join(' ')}`, command, args);
    }
  }
  const advice = `To install them, run:\n  ${steps.map((step) => step.join(' ')).join(' && ')}`;
  return { missing: missingPrograms(), advice };
}
