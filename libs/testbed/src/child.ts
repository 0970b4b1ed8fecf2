import { spawn, type SpawnOptions } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterExit } from './after-exit';

const START_TIMEOUT_MS = 55_000;

export interface ChildOptions extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  /** The signal that ends the program, and any children of its own, at once. SIGKILL by default. */
  endSignal?: NodeJS.Signals;
  /** How long `until` waits. By default just under a test's own time limit. */
  patienceMs?: number;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface Child {
  readonly pid: number;
  readonly exited: Promise<Exit>;
  /** Standard output and standard error so far. */
  output(): string;
  /** Polls until `probe` gives something truthy. If the program ends first, rejects with its output. */
  until<T>(probe: () => T | Promise<T>): Promise<NonNullable<T>>;
  /** Sends a signal and waits for the exit. SIGSTOP and SIGCONT end nothing and give `undefined`. */
  kill(signal?: NodeJS.Signals): Promise<Exit | undefined>;
  close(): Promise<void>;
}

/** Starts a program that cannot outlive this process. */
export function startChild(command: string, args: string[], options: ChildOptions = {}): Child {
  const { endSignal = 'SIGKILL', patienceMs = START_TIMEOUT_MS, ...spawnOptions } = options;
  const child = spawn(command, args, { ...spawnOptions, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output += text));
  }
  child.on('error', (error) => (output += error.message));

  let ended = false;
  const exited = new Promise<Exit>((resolve) => {
    child.once('close', (code, signal) => {
      ended = true;
      resolve({ code, signal });
    });
  });
  if (child.pid !== undefined) {
    child.once('exit', afterExit('kill', ['-s', endSignal.slice(3), String(child.pid)]));
  }

  const kill = async (signal: NodeJS.Signals = 'SIGTERM'): Promise<Exit | undefined> => {
    child.kill(signal);
    return signal === 'SIGSTOP' || signal === 'SIGCONT' ? undefined : exited;
  };
  const close = async (): Promise<void> => {
    child.kill('SIGCONT');
    await kill(endSignal);
  };
  const until = async <T>(probe: () => T | Promise<T>): Promise<NonNullable<T>> => {
    const deadlineMs = performance.now() + patienceMs;
    while (!ended && performance.now() < deadlineMs) {
      const result = await Promise.resolve()
        .then(probe)
        .catch(() => undefined);
      if (result) return result;
      await sleep(50);
    }
    const what = ended ? 'ended before it was ready' : 'was not ready in time';
    await close();
    throw new Error(`${[command, ...args].join(' ')} ${what}:\n${output}`);
  };

  return { pid: child.pid ?? NaN, exited, output: () => output, until, kill, close };
}
