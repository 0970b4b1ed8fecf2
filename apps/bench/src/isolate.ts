import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

/** Starts `src/<entry>.case.ts`, as built, in a process of its own with `gc` exposed. */
export function forkCase(entry: string, args: readonly string[] = []): ChildProcess {
  const file = fileURLToPath(new URL(`./${entry}.case.js`, import.meta.url));
  return fork(file, args, { execArgv: ['--expose-gc'] });
}

/** Runs a case to its end and gives what it passed to `answer`. */
export async function isolate<T>(entry: string, args: readonly string[] = []): Promise<T> {
  const child = forkCase(entry, args);
  let result: T | undefined;
  child.on('message', (message) => (result = message as T));
  const [code] = await once(child, 'close');
  if (result === undefined) throw new Error(`${entry} ${args.join(' ')} ended with ${code}`);
  return result;
}

/** Ends a case with its result. */
export function answer(result: number | object): void {
  process.send!(result, () => process.exit(0));
}
