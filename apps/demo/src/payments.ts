import express from 'express';
import { listen, type Listening } from './listen';
import { work } from './work';

const MODES = ['flaky', 'failing', 'healthy'] as const;
export type PaymentsMode = (typeof MODES)[number];

/** When flaky, the provider is down for this part of every cycle. */
const OUTAGE = { cycleMs: 45_000, fromMs: 15_000, toMs: 27_000 };

/** Starts the payment provider that the shop calls. `PUT /mode/{mode}` decides how it behaves. */
export function startPayments(): Promise<Listening> {
  const startedMs = performance.now();
  let mode: PaymentsMode = 'flaky';
  const isDown = (): boolean => {
    if (mode !== 'flaky') return mode === 'failing';
    const atMs = (performance.now() - startedMs) % OUTAGE.cycleMs;
    return atMs >= OUTAGE.fromMs && atMs < OUTAGE.toMs;
  };

  const app = express();
  app.get('/', (_request, response) => {
    response.json({ mode, down: isDown(), change: MODES.map((name) => `PUT /mode/${name}`) });
  });
  for (const name of MODES) {
    app.put(`/mode/${name}`, (_request, response) => {
      mode = name;
      response.json({ mode });
    });
  }
  app.post('/charges', async (_request, response) => {
    const down = isDown();
    await work(down ? 120 : 30);
    response.sendStatus(down ? 503 : 201);
  });
  return listen(app);
}
