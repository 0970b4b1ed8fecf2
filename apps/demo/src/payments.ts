import { dependency } from './dependency';
import { listen, type Listening } from './listen';
import { work } from './work';

/** Starts the payment provider. In trouble, it fails every charge. */
export function startPayments(): Promise<Listening> {
  const { app, inTrouble } = dependency({ cycleMs: 45_000, fromMs: 15_000, toMs: 27_000 });
  app.post('/charges', async (_request, response) => {
    const down = inTrouble();
    await work(down ? 120 : 30);
    response.sendStatus(down ? 503 : 201);
  });
  return listen(app);
}
