import { randomBytes } from 'node:crypto';
import { startServer } from '@spillway/api';
import { startDemo, type Demo } from '@spillway/demo';
import getPort from 'get-port';
import { dashboardDir } from './dashboard-dir';
import { stopSignal } from './stop-signal';

export interface DemoOptions {
  port?: number;
  dataDir: string;
}

function welcome(signInLink: string, { shops, paymentsUrl, recommenderUrl }: Demo): string {
  const row = (name: string, url: string): string => `  ${name.padEnd(13)}${url}`;
  return [
    '',
    'The Spillway demo is running. This link signs you in, once:',
    '',
    `  ${signInLink}`,
    '',
    ...shops.map(({ name, url }) => row(name, `${url}/products`)),
    row('payments', paymentsUrl),
    row('recommender', recommenderUrl),
    '',
    'Open the shop, lower the limit of the rule "catalog", and watch all three instances obey.',
    'Payments fail now and then, which opens their breaker. In a minute the recommender slows down,',
    'and the shop defends its SLA: see Alerts. Webhooks are printed here. Ctrl-C ends everything.',
  ].join('\n');
}

export async function demo({ port, dataDir }: DemoOptions): Promise<void> {
  const stopped = stopSignal();
  const adminToken = process.env.SPILLWAY_ADMIN_TOKEN || randomBytes(32).toString('hex');
  const server = await startServer({
    port: port ?? (await getPort({ port: 7480, host: '127.0.0.1' })),
    dataDir,
    dashboardDir,
    adminToken,
    logLevel: 'warn',
    // A DATABASE_URL or REDIS_URL in the shell is meant for real data, which the demo must not touch.
    env: {},
  });
  try {
    const running = await startDemo({ url: server.url, adminToken, dataDir });
    console.log(welcome(await server.createSignInLink(), running));
    await stopped;
    await running.close();
  } finally {
    await server.close();
  }
}
