import { byLife, groupBy, within } from '../history';
import type { Checker } from './verdict';

/** Counted in ticks, which a starved process also skips. The store's deadline is under three. */
const HANG_TICKS = 30;
/** The cache is written a moment after each change, so a kill may lose the last of them. */
const CACHE_LAG_TICKS = 30;

export const checkIndependence: Checker = ({ tick, exit, lingered, fault }, findings) => {
  const lives = byLife(tick);
  for (const life of lives) {
    life.forEach(({ process, atMs, denied, waitedTicks, revision }, index) => {
      const before = life[index - 1]?.revision ?? 0;
      if (!denied) findings.breach(`${process} admitted a call that its rules deny`, atMs);
      if (waitedTicks > HANG_TICKS) findings.breach(`${process} left a call unanswered`, atMs);
      if (revision < before) {
        findings.breach(`${process} went back from revision ${before} to ${revision}`, atMs);
      }
    });
  }

  let restartsAlone = 0;
  for (const successive of groupBy(lives, (life) => life[0]!.process).values()) {
    successive.slice(1).forEach((life, index) => {
      const { process, revision, atMs } = life[0]!;
      const cached = successive[index]!.at(-CACHE_LAG_TICKS)?.revision ?? 1;
      if (revision < cached) {
        findings.breach(`${process} held revision ${cached}, and restarted with ${revision}`, atMs);
      }
      if (fault.some((span) => span.kind === 'blackout' && within(atMs, span))) restartsAlone++;
    });
  }

  for (const { process, cause, code, output, atMs } of exit) {
    if (cause === 'killed' || (cause === 'released' && code === 0)) continue;
    findings.breach(`${process} crashed: ${output}`, atMs);
  }
  for (const { process, atMs } of lingered) findings.breach(`${process} was kept alive`, atMs);

  findings.saw(tick.filter(({ connected }) => !connected).length, 'checks with no server', 10);
  findings.saw(restartsAlone, 'restarts in a blackout');
  findings.saw(exit.filter(({ cause }) => cause === 'released').length, 'exits without close()');
};
