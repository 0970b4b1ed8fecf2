import type { History } from '../history';

/** What a checker found. A promise holds only with no breach and with enough of each evidence. */
export class Findings {
  readonly breaches: string[] = [];
  readonly evidence: string[] = [];
  readonly lacking: string[] = [];

  constructor(private readonly startMs: number) {}

  breach(what: string, atMs?: number): void {
    const when = atMs === undefined ? '' : `at ${((atMs - this.startMs) / 1_000).toFixed(1)} s, `;
    this.breaches.push(when + what);
  }

  saw(count: number, what: string, least = 1): void {
    this.evidence.push(`${count.toLocaleString('en')} ${what}`);
    if (count < least) this.lacking.push(`${count} ${what}, and ${least} are needed`);
  }

  get outcome(): 'kept' | 'broken' | 'unproven' {
    if (this.breaches.length > 0) return 'broken';
    return this.lacking.length > 0 ? 'unproven' : 'kept';
  }
}

/** Pure: it reads the history and nothing else. */
export type Checker = (history: History, findings: Findings) => void;
