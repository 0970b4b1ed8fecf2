import type { History } from '../history';
import { checkBounds } from './bounds';
import { checkClosed } from './closed';
import { checkDurability } from './durability';
import { checkFigures } from './figures';
import { checkIndependence } from './independence';
import { checkMemory } from './memory';
import { checkState } from './state';
import { Findings, type Checker } from './verdict';

const PROMISES: [string, Checker][] = [
  ['Traffic never depends on the control plane', checkIndependence],
  ['A limit is a bound', checkBounds],
  ['An acknowledged change is never lost', checkDurability],
  ['A change keeps state', checkState],
  ['Figures are true', checkFigures],
  ['Closed by default', checkClosed],
  ['Memory is bounded', checkMemory],
];

export interface Verdict {
  promise: string;
  findings: Findings;
}

/** One verdict for each promise, in their order. A run that ended early proves none. */
export function judge(history: History): Verdict[] {
  return PROMISES.map(([promise, check]) => {
    const findings = new Findings(history.run[0]?.atMs ?? 0);
    check(history, findings);
    for (const { why } of history.abandoned) findings.lacking.push(`the run ended early: ${why}`);
    return { promise, findings };
  });
}
