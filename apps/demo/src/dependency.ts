import express, { type Express } from 'express';

const MODES = ['flaky', 'failing', 'healthy'] as const;
export type Mode = (typeof MODES)[number];

/** When flaky, a dependency is in trouble for this part of every cycle. */
interface Trouble {
  cycleMs: number;
  fromMs: number;
  toMs: number;
}

/** The start of a service that the shop calls. `PUT /mode/{mode}` decides how it behaves. */
export function dependency(trouble: Trouble): { app: Express; inTrouble(): boolean } {
  const startedMs = performance.now();
  let mode: Mode = 'flaky';
  const inTrouble = (): boolean => {
    if (mode !== 'flaky') return mode === 'failing';
    const atMs = (performance.now() - startedMs) % trouble.cycleMs;
    return atMs >= trouble.fromMs && atMs < trouble.toMs;
  };

  const app = express();
  app.get('/', (_request, response) => {
    response.json({ mode, down: inTrouble(), change: MODES.map((name) => `PUT /mode/${name}`) });
  });
  for (const name of MODES) {
    app.put(`/mode/${name}`, (_request, response) => {
      mode = name;
      response.json({ mode });
    });
  }
  return { app, inTrouble };
}
