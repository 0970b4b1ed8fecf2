import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import {
  Injectable,
  ServiceUnavailableException,
  UnprocessableEntityException,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { PolicyError } from '@spillway/contracts';
import { answer, type TextAnswer, type TextJob, type TextJobs } from './text-jobs';

/** Text up to this length takes a few milliseconds at worst, and never waits behind a large one. */
const INLINE_LENGTH = 4_096;
const HEAP_MB = 384;
const MAX_QUEUED = 32;
const IDLE_MS = 10_000;

/**
 * Reads and writes the text of policies. YAML takes seconds at the size limit, and a lease must be
 * answered in 50 ms, so long texts take turns on one worker thread, which ends when it is idle.
 */
@Injectable()
export class PolicyText implements OnApplicationShutdown {
  private worker?: Worker;
  private idle?: NodeJS.Timeout;
  private last: Promise<unknown> = Promise.resolve();
  private queued = 0;
  private closed = false;

  async run<Name extends keyof TextJobs>(
    name: Name,
    ...args: Parameters<TextJobs[Name]>
  ): Promise<ReturnType<TextJobs[Name]>> {
    const job = { name, args };
    const answered = args[0].length <= INLINE_LENGTH ? answer(job) : await this.enqueue(job);
    if ('issues' in answered) throw new PolicyError(answered.issues);
    return answered.result as ReturnType<TextJobs[Name]>;
  }

  async onApplicationShutdown(): Promise<void> {
    this.closed = true;
    await this.stop();
  }

  private enqueue(job: TextJob): Promise<TextAnswer> {
    if (this.queued >= MAX_QUEUED) {
      const detail = `The queue of long policies is at its limit of ${MAX_QUEUED}. Try again shortly.`;
      throw new ServiceUnavailableException(detail);
    }
    this.queued++;
    const answered = this.last.then(() => this.ask(job)).finally(() => this.queued--);
    this.last = answered.then(
      () => {},
      () => {},
    );
    return answered;
  }

  private async ask(job: TextJob): Promise<TextAnswer> {
    if (this.closed) throw new ServiceUnavailableException('The server is shutting down.');
    clearTimeout(this.idle);
    const worker = (this.worker ??= this.start());
    worker.postMessage(job);
    try {
      const [answered] = await once(worker, 'message');
      this.idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
      return answered as TextAnswer;
    } catch (error) {
      await this.stop();
      if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw new UnprocessableEntityException(
        `The text holds too many values for the limit of ${HEAP_MB} MB of memory. Use JSON without white space, which needs far less.`,
      );
    }
  }

  private start(): Worker {
    const worker = new Worker(new URL('./text-worker.js', import.meta.url), {
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
      execArgv: [],
    });
    // A thread can also fail between jobs, which must not end the process.
    return worker.on('error', () => {
      if (this.worker === worker) this.worker = undefined;
    });
  }

  private async stop(): Promise<void> {
    clearTimeout(this.idle);
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }
}
