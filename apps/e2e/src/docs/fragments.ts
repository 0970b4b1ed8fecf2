import { join } from 'node:path';
import { workspaceRoot } from '@spillway/testbed';
import ts from 'typescript';
import type { Block } from './pages';

const exported = (module: string, ...names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, `typeof import('${module}').${name}`]));
const typed = (type: string, names: string): Record<string, string> =>
  Object.fromEntries(names.split(' ').map((name) => [name, type]));

/** The names that a fragment may use without declaring them, and their types. */
const ASSUMED = {
  ...exported('@spillway/sdk', 'Spillway'),
  ...exported('@spillway/sdk/express', 'protect', 'permitOf'),
  ...exported('@spillway/sdk/nestjs', 'Guarded', 'GuardSignal', 'Protect'),
  ...exported('@nestjs/common', 'Controller', 'Injectable', 'Module'),
  ...exported('node:http', 'createServer'),
  spillway: "import('@spillway/sdk').Spillway",
  app: "import('express').Express",
  req: "import('express').Request",
  CardDeclined: 'ErrorConstructor',
  ...typed('string', 'url token user tier network pricesUrl secret rawBody'),
  ...typed('any', 'order page cache logger stream router request'),
  ...typed(
    '(...args: any[]) => any',
    'charge queueForLater recommend refuse authenticate attributes send handle',
  ),
};

/** What differs under a heading that names a framework. */
const FRAMEWORKS: Record<string, Record<string, string>> = {
  Fastify: { app: "import('fastify').FastifyInstance" },
  Koa: { app: "import('koa')", ...exported('@spillway/sdk/koa', 'protect') },
  Hono: { app: "import('hono').Hono", ...exported('@spillway/sdk/hono', 'protect') },
  'node:http': exported('@spillway/sdk/node', 'protect'),
};

const AUTHENTICATED = 'declare namespace Express { interface Request { user: { id: string } } }';

function asModule({ code, heading }: Block): string {
  const assumed = Object.entries({ ...ASSUMED, ...FRAMEWORKS[heading] })
    .filter(
      ([name]) => !new RegExp(`^(const |import .*)\\b${name}\\b.*( = | from )`, 'm').test(code),
    )
    .map(([name, type]) => `declare const ${name}: ${type};`);
  return `${code}\n${assumed.join('\n')}\nexport {};`;
}

/** Type errors of the fragments, against the built SDK's declarations. */
export function typeErrors(blocks: Block[]): string[] {
  const pathOf = (name: string): string => join(workspaceRoot(), name);
  const files = new Map(
    blocks.map((block, n) => [pathOf(`${block.page}.${n}.ts`), asModule(block)]),
  );
  files.set(pathOf('authenticated.d.ts'), AUTHENTICATED);
  const options: ts.CompilerOptions = {
    strict: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.Preserve,
    lib: ['lib.es2023.d.ts'],
    types: ['node'],
    experimentalDecorators: true,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => files.get(path) ?? ts.sys.readFile(path);
  const program = ts.createProgram([...files.keys()], options, host);
  return [...files.keys()]
    .map((path) => program.getSourceFile(path))
    .flatMap((file) => [
      ...program.getSyntacticDiagnostics(file),
      ...program.getSemanticDiagnostics(file),
    ])
    .map((diagnostic) => ts.formatDiagnostic(diagnostic, host));
}
