// One instance on the built SDK. It does what its parent's messages say, and ends with its parent.
import { setTimeout as sleep } from 'node:timers/promises';
import { Spillway } from '@spillway/sdk';

const spillway = new Spillway({ ...JSON.parse(process.argv[2]), cacheDir: false, logger: false });

/** Every process of one machine reads the same monotonic clock. */
const nowMs = () => Number(process.hrtime.bigint() / 1_000n) / 1_000;

const jobs = {
  async ready() {
    await spillway.ready();
    const settled = ({ connected, revision, storeDown }) => connected && revision > 0 && !storeDown;
    while (!settled(spillway.status())) await sleep(20);
  },

  /**
   * Makes `calls` calls, evenly over `spanMs`, and catches up when it was kept off the processor.
   * Each admission is given as the moments between which it was decided.
   */
  async offer({ resource, calls, startMs, spanMs }) {
    const admitted = [];
    const pending = [];
    for (let made = 0; made < calls; await sleep(2)) {
      for (; made < calls && startMs + (made / calls) * spanMs <= nowMs(); made++) {
        const fromMs = nowMs();
        const note = ({ allowed }) => allowed && admitted.push([fromMs, nowMs()]);
        const decision = spillway.check(resource);
        if (decision instanceof Promise) pending.push(decision.then(note));
        else note(decision);
      }
    }
    await Promise.all(pending);
    return admitted;
  },

  /** Takes up to `calls` slots, and keeps them. */
  async hold({ resource, calls }) {
    const permits = await Promise.all(
      Array.from({ length: calls }, () => spillway.enter(resource)),
    );
    return permits.filter(({ allowed }) => allowed).length;
  },
};

process.on('message', async ({ job, ...input }) =>
  process.send({ result: await jobs[job](input) }),
);
process.on('disconnect', () => process.exit());
