import { setTimeout as sleep } from 'node:timers/promises';
import { dependency } from './dependency';
import { listen, type Listening } from './listen';

/** In trouble it keeps up with VIP customers alone, and not with everyone. */
const CAPACITY = { calls: 11, perMs: 2_000 };
const OVERLOADED_MS = 2_000;

/** Starts the source of recommendations. In trouble, it is slow unless most callers stay away. */
export function startRecommender(): Promise<Listening> {
  const { app, inTrouble } = dependency({ cycleMs: 300_000, fromMs: 60_000, toMs: 120_000 });
  let callsMs: number[] = [];
  app.get('/recommendations', async (_request, response) => {
    const nowMs = performance.now();
    callsMs = [...callsMs.filter((atMs) => atMs > nowMs - CAPACITY.perMs), nowMs];
    if (inTrouble() && callsMs.length > CAPACITY.calls) await sleep(OVERLOADED_MS);
    response.sendStatus(204);
  });
  return listen(app);
}
