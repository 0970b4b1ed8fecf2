import { cleanEnv, startChild } from '@spillway/testbed';

/** Runs a program to its end. */
export async function attempt(command: string, args: string[], cwd?: string, env = {}) {
  const child = startChild(command, args, { cwd, env: { ...cleanEnv(), ...env } });
  const { code } = await child.exited;
  return { code, output: child.output() };
}

/** Runs a program that must succeed, and gives what it printed. */
export async function run(command: string, args: string[], cwd?: string, env = {}) {
  const { code, output } = await attempt(command, args, cwd, env);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} ended with ${code}:\n${output}`);
  return output;
}
