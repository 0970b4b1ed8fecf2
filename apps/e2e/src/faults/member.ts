import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { workspaceRoot, type Child } from '@spillway/testbed';
import type { Events } from './history';
import type { Journal } from './journal';
import { waitFor } from './patience';

export const processFile = (name: string): string =>
  join(workspaceRoot(), 'apps/e2e/src/faults/processes', name);

type Launch = (env: Record<string, string>, cold: boolean) => Child | Promise<Child>;

/** A place that one process after another fills. Each exit is recorded with its cause. */
export class Member {
  child!: Child;
  private cause: Events['exit']['cause'] = 'none';
  private running = false;

  constructor(
    readonly name: string,
    private readonly journal: Journal,
    private readonly env: Record<string, string>,
    private readonly launch: Launch,
  ) {}

  async start(): Promise<void> {
    const env = {
      ...this.env,
      NODE_OPTIONS: `--import=${pathToFileURL(processFile('probe.js'))}`,
      FAULTS_JOURNAL: this.journal.path,
      FAULTS_PROCESS: this.name,
    };
    const child = (this.child = await this.launch(env, this.child === undefined));
    this.cause = 'none';
    this.running = true;
    void child.exited.then(({ code }) => {
      this.running = false;
      const output = child.output().slice(-2_000);
      this.journal.write('exit', { ...this.own(), cause: this.cause, code, output });
    });
  }

  async kill(): Promise<void> {
    this.cause = 'killed';
    await this.child?.close();
  }

  /** Tells an instance to end its own work, and waits for the process to end by itself. */
  async release(): Promise<void> {
    this.cause = 'released';
    void this.child.kill('SIGUSR2');
    if (await waitFor(() => !this.running)) return;
    this.journal.write('lingered', this.own());
    await this.kill();
  }

  /** An instance's ticks since it last started, newest last. */
  ticks(most: number): Events['tick'][] {
    const all = this.journal.read().tick;
    const own = all.slice(-2_000).filter(({ pid }) => pid === this.child.pid);
    return own.slice(-most);
  }

  private own(): Events['lingered'] {
    return { process: this.name, pid: this.child.pid, atMs: Date.now() };
  }
}
