import type { TimelineEvent } from '@spillway/contracts';
import express from 'express';
import { listen, type Listening } from './listen';

/** Starts the receiver of the demo's webhook, which prints each alert. */
export function startPager(): Promise<Listening> {
  const app = express();
  app.post('/', express.json(), (request, response) => {
    const { alert, service, summary } = request.body.data as TimelineEvent;
    console.log(`webhook: ${alert ? `[${alert.state}] ${service}: ` : ''}${summary}`);
    response.sendStatus(204);
  });
  return listen(app);
}
