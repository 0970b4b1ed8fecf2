import { resolve } from 'node:path';
import { startPager } from './pager';
import { startPayments } from './payments';
import { startRecommender } from './recommender';
import { seed } from './seed';
import { startInstance } from './shop/instance';
import { startTraffic } from './traffic/traffic';

export interface DemoSettings {
  /** Of a running control plane. */
  url: string;
  adminToken: string;
  dataDir: string;
}

export interface Demo {
  shops: { name: string; url: string }[];
  paymentsUrl: string;
  recommenderUrl: string;
  close(): Promise<void>;
}

/** Starts three instances of the shop, what they depend on, customers, and a pager. */
export async function startDemo({ url, adminToken, dataDir }: DemoSettings): Promise<Demo> {
  const pager = await startPager();
  const token = await seed(url, adminToken, pager.url).catch((error: unknown) => {
    pager.close();
    throw error;
  });
  const [payments, recommender] = await Promise.all([startPayments(), startRecommender()]);
  const dependencies = { paymentsUrl: payments.url, recommenderUrl: recommender.url };
  const cacheDir = resolve(dataDir, 'shop-cache');
  const shops = await Promise.all(
    ['shop-1', 'shop-2', 'shop-3'].map((name) =>
      startInstance({ name, url, token, cacheDir, ...dependencies }),
    ),
  );
  const stopTraffic = startTraffic(shops.map((shop) => shop.url));

  return {
    shops,
    ...dependencies,
    async close() {
      stopTraffic();
      await Promise.all(shops.map((shop) => shop.close()));
      for (const server of [payments, recommender, pager]) server.close();
    },
  };
}
