import { OVERFLOW_RESOURCE } from '@spillway/contracts';

/** A name that has been idle for this long gives up its series. */
export const IDLE_MS = 3_600_000;

/** How many more names may have series. Several tables can draw on one. */
export interface Room {
  left: number;
}

/** Rows by name, up to a limit. Further names share one row, so sums stay true. */
export class NamedRows<Row> {
  readonly #rows = new Map<string, { row: Row; usedAtMs: number }>();
  #overflow: Row | undefined;

  constructor(
    private readonly make: () => Row,
    private readonly max: number,
    private readonly room: Room,
  ) {}

  use(given: string, nowMs: number): Row {
    const name = this.#rows.has(given) ? given : labelOf(given);
    let entry = this.#rows.get(name);
    if (!entry) {
      const isFull = this.#rows.size >= this.max || this.room.left <= 0;
      if (isFull || name === OVERFLOW_RESOURCE) return (this.#overflow ??= this.make());
      this.room.left--;
      this.#rows.set(name, (entry = { row: this.make(), usedAtMs: nowMs }));
    }
    entry.usedAtMs = nowMs;
    return entry.row;
  }

  expire(nowMs: number): void {
    for (const [name, { usedAtMs }] of this.#rows) {
      if (nowMs - usedAtMs >= IDLE_MS && this.#rows.delete(name)) this.room.left++;
    }
  }

  entries(): [name: string, row: Row][] {
    const entries = [...this.#rows].map(([name, { row }]): [string, Row] => [name, row]);
    return this.#overflow ? [...entries, [OVERFLOW_RESOURCE, this.#overflow]] : entries;
  }
}

/** Halves of surrogate pairs all encode alike, which would give two series the same labels. */
export function labelOf(name: string): string {
  return name.replace(/\p{Surrogate}/gu, '\uFFFD');
}
