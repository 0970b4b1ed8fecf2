import { seeded } from '@spillway/quota';

/** Seeded choices. Each part of a run has its own `stream`, so timing cannot reorder the draws. */
export class Dice {
  private readonly random: () => number;

  constructor(seed: number, stream: number) {
    this.random = seeded(seed * 100 + stream + 1);
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)]!;
  }

  /** Every item once in a random order, again and again. */
  *deal<T>(items: readonly T[]): Generator<T, never> {
    for (;;) {
      const deck = [...items];
      while (deck.length > 0) yield deck.splice(this.between(0, deck.length - 1), 1)[0]!;
    }
  }
}
