import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * Runs a command once this process has ended, however it ends. A shell waits on a pipe that only
 * this process holds, so it also works after SIGKILL, where no exit handler would.
 *
 * @returns A function that calls the command off.
 */
export function afterExit(command: string, args: string[]): () => void {
  const watcher = spawn('sh', ['-c', 'read -r _; "$@"', 'sh', command, ...args], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watcher.unref();
  (watcher.stdin as Socket).unref();
  return () => void watcher.kill('SIGKILL');
}
