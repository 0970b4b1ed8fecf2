import type { Attributes, Spillway } from '@spillway/sdk';
import { protect } from '@spillway/sdk/express';
import express, { type Express, type Request } from 'express';
import { work } from '../work';

const PRODUCTS = ['Kettle', 'Teapot', 'Grinder', 'Scale', 'Mug'].map((name, index) => ({
  id: index + 1,
  name,
}));

/** A real shop would take these from its session, not from headers that any caller can set. */
function customerOf(request: Request): Attributes {
  return { user: request.get('x-user'), tier: request.get('x-tier') };
}

export interface Dependencies {
  paymentsUrl: string;
  recommenderUrl: string;
}

export function createShop(
  spillway: Spillway,
  { paymentsUrl, recommenderUrl }: Dependencies,
): Express {
  const charge = async (signal: AbortSignal): Promise<'paid'> => {
    const response = await fetch(`${paymentsUrl}/charges`, { method: 'POST', signal });
    const answer = await response.text();
    if (!response.ok) throw new Error(`The payment provider answered: ${answer}`);
    return 'paid';
  };

  const ask = (store: string, typicalMs: number): Promise<void> =>
    spillway.guard(store, () => work(typicalMs));

  const app = express();
  app.use(protect(spillway, { attributes: customerOf }));

  app.get('/', (_request, response) => response.redirect('/products'));

  app.get('/products', async (request, response) => {
    await ask('inventory-db', 8);
    // The new catalog is broken, so that an experiment on it has something for guardrails to halt.
    if (spillway.feature('new-catalog', customerOf(request)) && Math.random() < 0.8) {
      return void response.sendStatus(500);
    }
    response.json(PRODUCTS);
  });

  app.get('/products/:id', async (request, response) => {
    await ask('inventory-db', 5);
    const product = PRODUCTS.find(({ id }) => String(id) === request.params.id);
    if (!product) return void response.sendStatus(404);
    const customer = customerOf(request);
    const quality = spillway.feature('image-quality', customer) ?? 'high';
    const recommends = spillway.feature('recommendations', customer) ?? true;
    if (recommends) {
      await spillway.guard('recommender', () => fetch(`${recommenderUrl}/recommendations`));
    }
    response.json({
      ...product,
      image: `/images/${product.id}-${quality}.jpg`,
      ...(recommends && { recommendations: PRODUCTS.filter((other) => other !== product) }),
    });
  });

  app.get('/search', async (request, response) => {
    await ask('text-index', 35);
    const text = String(request.query.q ?? '').toLowerCase();
    response.json(PRODUCTS.filter(({ name }) => name.toLowerCase().includes(text)));
  });

  app.post('/cart', async (_request, response) => {
    await ask('session-cache', 12);
    // A bug that strikes now and then, so that there are errors to chart.
    response.sendStatus(Math.random() < 0.02 ? 500 : 204);
  });

  app.post('/checkout', async (_request, response) => {
    const payment = await spillway.guard('payments', ({ signal }) => charge(signal), {
      fallback: () => 'queued' as const,
    });
    response.status(payment === 'paid' ? 201 : 202).json({ payment });
  });

  app.get('/reports/:id', async (_request, response) => {
    await ask('warehouse', 250);
    response.json({ products: PRODUCTS.length });
  });

  app.get('/admin/users', (_request, response) => void response.json([]));

  return app;
}
